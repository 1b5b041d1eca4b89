package cmd

import (
	"log/slog"
	"os"

	"github.com/urfave/cli/v2"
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
