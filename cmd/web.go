package cmd

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"strings"

	"github.com/urfave/cli/v2"

	"mrw/master/dashboard"
	"mrw/wire"
)

// webOption is --web, whose address may be left out.
type webOption struct {
	wanted  bool
	address wire.Address
}

// webAddress tells the value of --web from an operand that follows it.
var webAddress = regexp.MustCompile(`^[^/ ]*:[0-9]+$`)

const defaultWeb = "default"

func (w *webOption) flag(usage string) cli.Flag {
	return option(&w.address, "web", usage+", on loopback at `[HOST:PORT]`", "port 7080, or any if that is taken", func(text string) (wire.Address, error) {
		if w.wanted = true; text == defaultWeb {
			return "", nil
		}
		return parseLoopback(text)
	})
}

func parseLoopback(text string) (wire.Address, error) {
	address, err := wire.ParseAddress(text, dashboard.DefaultPort)
	if host := address.Host(); err == nil && (host == "" || host == "localhost") {
		address = "127.0.0.1" + address[len(host):]
	}
	if err == nil && !address.IsLoopback() {
		err = errors.New("the dashboard listens only on loopback: from another machine, run `mrw web` there")
	}
	return address, err
}

// demonstrate serves a dashboard if one is wanted, at the job's page if there is one. Linger keeps it up until ctx ends.
func (w *webOption) demonstrate(client *wire.Client, job wire.JobID) (linger func(context.Context), err error) {
	if !w.wanted {
		return func(context.Context) {}, nil
	}
	server, err := dashboard.Start(client, w.address, dashboard.NewKey())
	if err != nil {
		return nil, err
	}
	link := server.Link
	if job != "" {
		link = server.JobLink(job)
	}
	fmt.Fprintln(os.Stderr, "The dashboard is at", link)
	return func(ctx context.Context) {
		if ctx.Err() == nil {
			fmt.Fprintln(os.Stderr, "The dashboard stays up until Ctrl-C:", link)
			<-ctx.Done()
		}
		server.Stop()
	}, nil
}

// minKeyBytes refuses a key that could be guessed.
const minKeyBytes = 16

// keyIn returns the key in a file, which it first makes if there is none.
func keyIn(name string) (dashboard.Key, error) {
	text, err := os.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		key := dashboard.NewKey()
		return key, os.WriteFile(name, []byte(key+"\n"), 0o600)
	}
	key := strings.Trim(string(text), "\ufeff \t\r\n")
	if _, notToken := wire.ParseToken(key); err == nil && (len(key) < minKeyBytes || notToken == nil) {
		err = fmt.Errorf("%s: a key has at least %d characters, and is not the cluster's token", name, minKeyBytes)
	}
	return dashboard.Key(key), err
}

func webCommand() *cli.Command {
	var address wire.Address
	var keyFile string
	command := &cli.Command{Name: "web", Usage: "serve a cluster's dashboard and metrics on this machine", Flags: []cli.Flag{
		option(&address, "listen", "listen on loopback at `HOST:PORT`", "port 7080, or any if that is taken", parseLoopback),
		option(&keyFile, "key-file", "keep the dashboard's key in `FILE`, which is made if need be", "a new key each time", parseText),
	}}
	return clientCommand(command, func(c *cli.Context, client *wire.Client) error {
		if _, err := wire.FindMasters.Call(c.Context, client, wire.None{}); err != nil {
			return err
		}
		stop, err := serveDashboard(client, address, keyFile)
		if err != nil {
			return err
		}
		defer stop()
		<-c.Done()
		return nil
	})
}

func serveDashboard(client *wire.Client, address wire.Address, keyFile string) (stop func(), err error) {
	key := dashboard.NewKey()
	if keyFile != "" {
		if key, err = keyIn(keyFile); err != nil {
			return nil, err
		}
	}
	server, err := dashboard.Start(client, address, key)
	if err != nil {
		return nil, err
	}
	fmt.Println("The dashboard is at", server.Link)
	return server.Stop, nil
}
