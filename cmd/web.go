package cmd

import (
	"context"
	"fmt"
	"os"
	"regexp"

	"github.com/urfave/cli/v2"

	"mrw/internal/nodedir"
	"mrw/master/dashboard"
	"mrw/wire"
	"mrw/wire/rpc"
)

// webOption is --web, whose address may be left out.
type webOption struct {
	wanted  bool
	address wire.Address
	// The files of its key, and of its certificate for TLS. Without them it has new ones.
	keyFile, tlsCertificate, tlsKey string
}

// webAddress tells the value of --web from an operand that follows it.
var webAddress = regexp.MustCompile(`^[^/ ]*:[0-9]+$`)

const (
	defaultWeb     = "default"
	defaultWebText = "loopback, port 7080 or any if that is taken"
)

func (w *webOption) flag(usage string) cli.Flag {
	return option(&w.address, "web", usage+" at `[HOST:PORT]`, beyond loopback with TLS", defaultWebText, func(text string) (wire.Address, error) {
		w.wanted = true
		if text == defaultWeb {
			return "", nil
		}
		return dashboard.ParseAddress(text)
	})
}

func (w *webOption) tlsFlags() []cli.Flag {
	return []cli.Flag{
		option(&w.tlsCertificate, "tls-cert", "serve the dashboard with the certificate in `FILE`, which is made if need be", "a self-signed one, beyond loopback", parseText),
		option(&w.tlsKey, "tls-key", "the private key of that certificate is in `FILE`", "", parseText),
	}
}

// keepIn stores the dashboard's key and its self-signed certificate in a master's folder, so that they outlast a restart.
func (w *webOption) keepIn(folder *nodedir.Dir) {
	w.keyFile = folder.Join(webKeyFile)
	if w.address != "" && !w.address.IsLoopback() && w.tlsCertificate == "" && w.tlsKey == "" {
		w.tlsCertificate, w.tlsKey = folder.Join("web-cert.pem"), folder.Join("web-cert-key.pem")
	}
}

// serve serves a dashboard if one is wanted, at the job's page if there is one. keepServing keeps it up until ctx ends.
func (w *webOption) serve(client *rpc.Client, job wire.JobID) (keepServing func(context.Context), err error) {
	if !w.wanted {
		return func(context.Context) {}, nil
	}
	server, err := w.start(client)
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

func (w *webOption) start(client *rpc.Client) (_ *dashboard.Server, err error) {
	config := dashboard.Config{Address: w.address, Key: dashboard.NewKey()}
	if (w.tlsCertificate == "") != (w.tlsKey == "") {
		return nil, usagef("--tls-cert and --tls-key go together")
	} else if w.tlsCertificate != "" {
		config.Certificate, err = dashboard.CertificateIn(w.tlsCertificate, w.tlsKey, w.address)
	}
	if err == nil && w.keyFile != "" {
		config.Key, err = dashboard.KeyIn(w.keyFile)
	}
	if err != nil {
		return nil, err
	}
	server, err := dashboard.Start(client, config)
	if err == nil && server.Fingerprint != "" {
		fmt.Fprintln(os.Stderr, "The dashboard's certificate has the SHA-256 fingerprint", server.Fingerprint)
	}
	return server, err
}

func webCommand() *cli.Command {
	var web webOption
	command := &cli.Command{Name: "web", Usage: "serve a cluster's dashboard and metrics from this machine", Flags: append([]cli.Flag{
		option(&web.address, "listen", "listen at `HOST:PORT`, beyond loopback with TLS", defaultWebText, dashboard.ParseAddress),
		option(&web.keyFile, "key-file", "keep the dashboard's key in `FILE`, which is made if need be", "a new key each time", parseText),
	}, web.tlsFlags()...)}
	return clientCommand(command, func(c *cli.Context, client *rpc.Client) error {
		if _, err := rpc.FindMasters.Call(c.Context, client, wire.None{}); err != nil {
			return err
		}
		server, err := web.start(client)
		if err != nil {
			return err
		}
		defer server.Stop()
		fmt.Println("The dashboard is at", server.Link)
		<-c.Done()
		return nil
	})
}
