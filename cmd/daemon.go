package cmd

import (
	"log/slog"
	"os"
	"runtime/debug"

	"github.com/urfave/cli/v2"

	"mrw/internal/pidfile"
)

// logOptions is how a master or a worker logs.
type logOptions struct {
	format string
	level  slog.Level
}

func (o *logOptions) flags() []cli.Flag {
	return []cli.Flag{
		option(&o.format, "log-format", "log as `FORMAT`: text or json", "text", oneOf("text", "json")),
		option(&o.level, "log-level", "log from `LEVEL` up: debug, which has raft's and gossip's own, info, warn or error", "info",
			func(text string) (level slog.Level, err error) {
				err = level.UnmarshalText([]byte(text))
				return level, err
			}),
	}
}

func (o *logOptions) logger() *slog.Logger {
	if o.format == "json" {
		return slog.New(slog.NewJSONHandler(os.Stderr, &slog.HandlerOptions{Level: o.level}))
	}
	return slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: o.level}))
}

// withPIDFile completes the command of a node.
func withPIDFile(command *cli.Command) *cli.Command {
	command.Flags = append(command.Flags, &cli.StringFlag{
		Name: "pid-file", Usage: "write the process's ID to `FILE`, and keep that locked",
		Action: func(_ *cli.Context, name string) error { return pidfile.Hold(name) },
	})
	return command
}

// abortOnPanic makes a node that crashes end by SIGABRT. Go would exit with 2, which
// tells a service manager that the command line is wrong and that a restart cannot help.
func abortOnPanic(command *cli.Command) *cli.Command {
	command.Before = func(*cli.Context) error {
		debug.SetTraceback("crash")
		return nil
	}
	return command
}
