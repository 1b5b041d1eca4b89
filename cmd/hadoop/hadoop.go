// Package hadoop answers to Hadoop's command line, in its formats and with its exit
// statuses, so that scripts and clients such as mrjob need no change. It parses and prints,
// and leaves the work to package client.
package hadoop

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"mrw/client"
	"mrw/jobs/engine"
	"mrw/jobs/streaming"
	"mrw/wire"
)

// Names are those under which the binary may be linked.
var Names = []string{"hadoop", "mapred", "hdfs", "yarn"}

// Host is the rest of the command line.
type Host struct {
	Jobs    []*engine.Job
	Connect func() (*client.Client, error)
	// ParseOptions parses those of `mrw submit streaming`, which Hadoop Streaming's flags may be mixed with. It also prints their help.
	ParseOptions func(ctx context.Context, args []string) (client.Request, error)
	// WithPrepared checks a request, saves its inputs that are pipes, and passes it to use.
	WithPrepared func(ctx context.Context, request client.Request, use func(*client.Prepared) error) error
	// WithPrivate starts a cluster on this machine for a job with these options, and stops it when use returns.
	WithPrivate func(ctx context.Context, options client.Options, use func(context.Context, *client.Client) error) error
	// Printable keeps users' text from controlling the terminal, and on one line.
	Printable func(string) string
}

// shell is one command's connection to the cluster.
type shell struct {
	Host
	ctx        context.Context
	client     *client.Client // nil if noCluster is set
	noCluster  error
	files      *client.Files
	user       string
	submitsJob bool
	usesS3     bool // so the variables of S3 must stay as they are

	configuration
	// These are set by configure.
	properties streaming.Properties // expanded
	root       wire.Path            // of the default file system
	home       string               // within root
}

// exit is an error with its exit status. If the error is nil, it has been printed already.
type exit struct {
	status int
	err    error
}

func (e exit) Error() string { return fmt.Sprint(e.err) }

// misused is the status with which Hadoop's tools exit after a wrong command line and most other errors. They call exit(-1).
const misused = 255

func usagef(format string, args ...any) error { return exit{misused, fmt.Errorf(format, args...)} }

const usage = `Usage: hadoop [--config DIR] COMMAND ARGS...
  version
  fs|dfs -COMMAND ARGS...           see fs -help
  jar hadoop-streaming.jar FLAGS... also as: mapred streaming FLAGS...
  jar hadoop-examples.jar NAME ARGS...
  job -list [all] | -status JOB | -kill JOB
  distcp [-update | -overwrite] [-m MAPS] SOURCE... TARGET
As hdfs:
  fsck [PATH] [-files] [-blocks] [-locations] [-racks] [-list-corruptfileblocks]
  dfsadmin -report | -printTopology | -safemode get|wait|leave
  balancer
As yarn:
  application -list | -status ID | -kill ID
  logs -applicationId ID
  node -list [-all] | -status NODE
Every command works under each of the names.
Before its own arguments, a command takes -D NAME=VALUE, -conf FILE, -fs URL and -jt local.
With -fs file:/// or -jt local, files and jobs need no cluster.`

// Main runs a command, and returns its exit status.
func Main(ctx context.Context, host Host, args []string) int {
	commands := map[string]func(*shell, []string) error{
		"fs": (*shell).fs, "dfs": (*shell).fs, "jar": (*shell).jar, "streaming": (*shell).streaming, "distcp": (*shell).distcp,
		"job": withMaster((*shell).job), "fsck": withMaster((*shell).fsck), "dfsadmin": withMaster((*shell).dfsadmin), "balancer": withMaster((*shell).balancer),
		"application": withMaster((*shell).application), "app": withMaster((*shell).application), "logs": withMaster((*shell).logs), "node": withMaster((*shell).node),
	}
	settings := newConfiguration()
	args, err := settings.cutShellOptions(args)
	switch {
	case err != nil:
		fmt.Fprintln(os.Stderr, "hadoop:", host.Printable(err.Error()))
		return 1
	case len(args) == 0 || slices.Contains([]string{"-h", "-help", "--help", "help"}, args[0]):
		fmt.Println(usage)
		return 0
	case args[0] == "version":
		fmt.Printf("Hadoop 3.3.6\nThis is mrw %s, which answers to the commands of that version.\n", wire.Version)
		return 0
	case commands[args[0]] == nil:
		fmt.Fprintf(os.Stderr, "hadoop: mrw has no command %q%s\n%s\n", args[0], commandAdvice.on(args[0]), usage)
		return 1
	}
	s := &shell{Host: host, ctx: ctx, configuration: settings}
	if err = s.run(commands[args[0]], args[1:]); err == nil {
		return 0
	} else if text, asked := errors.AsType[help](err); asked {
		fmt.Println(text)
		return 0
	}
	end, ok := errors.AsType[exit](err)
	if !ok {
		end = exit{1, err}
	}
	if end.err != nil {
		fmt.Fprintln(os.Stderr, host.Printable(end.err.Error()))
	}
	return end.status
}

func (s *shell) run(command func(*shell, []string) error, args []string) (err error) {
	if s.user, err = userName(); err != nil {
		return err
	}
	if s.connect(); s.client != nil {
		defer s.client.Close()
	}
	return command(s, args)
}
