package cmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/urfave/cli/v2"
	"golang.org/x/time/rate"

	"mrw/master"
	"mrw/store"
	"mrw/wire"
)

// defaultFolder is where a node keeps its state unless --dir says otherwise.
func defaultFolder(name string) (string, error) {
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".mrw", name), err
}

func readFromMasterFolder(name string) (string, error) {
	folder, err := defaultFolder("master")
	if err != nil {
		return "", fs.ErrNotExist
	}
	content, err := os.ReadFile(filepath.Join(folder, name))
	return strings.TrimSpace(string(content)), err
}

// credentials is how a command finds the master and the token.
type credentials struct {
	masters   string
	tokenFile string
}

func (c *credentials) tokenFlag() cli.Flag {
	return option(&c.tokenFile, "token-file", "read the cluster's token from `FILE`", "$MRW_TOKEN, or this machine's master's", parseText)
}

func (c *credentials) flags() []cli.Flag {
	return []cli.Flag{
		option(&c.masters, "master", "the `ADDRESS` of any master, or several with commas", "$MRW_MASTER, or this machine's master", parseText),
		c.tokenFlag(),
	}
}

func (c *credentials) token() (wire.Token, error) {
	source, text := "MRW_TOKEN", os.Getenv("MRW_TOKEN")
	var err error
	if c.tokenFile != "" {
		var content []byte
		content, err = os.ReadFile(c.tokenFile)
		source, text = c.tokenFile, string(content)
	} else if text == "" {
		source = "the master's token file"
		if text, err = readFromMasterFolder(master.TokenFile); errors.Is(err, fs.ErrNotExist) {
			return "", usagef("no token: copy the file `token` from a master's folder and pass --token-file, or set MRW_TOKEN to its content")
		}
	}
	if err != nil {
		return "", err
	}
	token, err := wire.ParseToken(text)
	if err != nil {
		return "", fmt.Errorf("%s: %w", source, err)
	}
	return token, nil
}

func (c *credentials) connect() (*wire.Client, error) {
	list := cmp.Or(c.masters, os.Getenv("MRW_MASTER"))
	var masters, fallbacks []wire.Address
	if list == "" {
		var err error
		if list, err = readFromMasterFolder(store.AddressFile); errors.Is(err, fs.ErrNotExist) {
			return nil, usagef("no master: pass --master ADDRESS, set MRW_MASTER, or start one here with `mrw master`")
		} else if err != nil {
			return nil, err
		}
		folder, _ := defaultFolder("master")
		fallbacks = store.Peers(folder) // this machine's master may be the one that is down
	}
	for text := range strings.SplitSeq(list, ",") {
		address, err := wire.ParseAddress(strings.TrimSpace(text), wire.DefaultMasterPort)
		if err != nil {
			return nil, usageError{err}
		}
		masters = append(masters, address)
	}
	token, err := c.token()
	if err != nil {
		return nil, err
	}
	client := wire.NewClient(token, append(masters, fallbacks...)...)
	notice := rate.Sometimes{Interval: 10 * time.Second}
	client.OnAway = func(reason error) {
		notice.Do(func() { fmt.Fprintln(os.Stderr, "master: waiting ("+printableLine(reason.Error())+")") })
	}
	return client, nil
}

// hasCluster reports whether a cluster has been named, or this machine's master is up.
func (c *credentials) hasCluster(ctx context.Context) bool {
	if cmp.Or(c.masters, os.Getenv("MRW_MASTER")) != "" {
		return true
	}
	client, err := c.connect()
	if err != nil {
		return false
	}
	defer client.Close()
	_, err = wire.FindMasters.CallOnce(ctx, client, wire.None{})
	return err == nil || errors.Is(err, wire.ErrNoLeader)
}

// clientCommand completes a command that talks to the master.
func clientCommand(command *cli.Command, action func(*cli.Context, *wire.Client) error) *cli.Command {
	var access credentials
	command.Flags = append(command.Flags, access.flags()...)
	command.Action = withOperands(func(c *cli.Context) error {
		client, err := access.connect()
		if err != nil {
			return err
		}
		defer client.Close()
		return action(c, client)
	})
	return command
}
