package cmd

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"mrw/internal/wait"
	"mrw/wire"
	"mrw/wire/rpc"
)

func logsCommand() *cli.Command {
	var follow bool
	command := &cli.Command{Name: "logs", Usage: "show what a job's attempts have printed, the failed ones first", ArgsUsage: "ID [TASK...]", Flags: []cli.Flag{
		&cli.BoolFlag{Name: "follow", Aliases: []string{"f"}, Usage: "go on until the job ends", Destination: &follow, DisableDefaultText: true},
	}}
	return clientCommand(command, func(c *cli.Context, client *rpc.Client) error {
		r := &logReader{client: client, job: wire.JobID(c.Args().First()), shown: map[wire.AttemptID]*logShown{}}
		if c.NArg() > 1 {
			only, err := wire.ParseAttemptName(strings.Join(c.Args().Tail(), " "))
			if err != nil {
				return usageError{err}
			}
			r.only = &only
		}
		for {
			status, err := rpc.GetStatus.Call(c.Context, client, wire.StatusQuery{Job: r.job})
			if err == nil {
				err = r.showNewOutput(c.Context)
			}
			switch {
			case follow && c.Err() != nil:
				return nil //nolint:nilerr // Ctrl-C is how following ends
			case err != nil:
				return err
			case !follow || status.State.Ended():
				return r.finish()
			}
			_ = wait.Sleep(c.Context, 250*time.Millisecond)
		}
	})
}

// logReader shows the logs of several attempts as tail does those of several files.
type logReader struct {
	client  *rpc.Client
	job     wire.JobID
	only    *wire.AttemptID // a task, or with a try, one attempt of it
	history rpc.AttemptHistory
	shown   map[wire.AttemptID]*logShown
	last    wire.AttemptID // whose heading was printed last
	midLine bool
}

type logShown struct {
	bytes int64
	ended bool
}

func (r *logReader) wants(a wire.AttemptRecord) bool {
	if r.only == nil {
		return a.HasLog || a.State == wire.AttemptFailed
	}
	return (a.TaskID == r.only.Task || a.Planned() == r.only.Task && r.only.Try == 0) && (r.only.Try == 0 || a.Term == r.only.Term && a.Try == r.only.Try)
}

func (r *logReader) showNewOutput(ctx context.Context) error {
	attempts, err := r.history.Update(ctx, r.client, r.job)
	attempts = slices.DeleteFunc(attempts, func(a wire.AttemptRecord) bool { return !r.wants(a) })
	urgency := map[wire.AttemptState]int{wire.AttemptFailed: 2, wire.AttemptLost: 1}
	slices.SortStableFunc(attempts, func(a, b wire.AttemptRecord) int {
		return cmp.Or(cmp.Compare(urgency[b.State], urgency[a.State]), cmp.Compare(a.Start, b.Start))
	})
	for i := 0; i < len(attempts) && ctx.Err() == nil; i++ {
		r.show(ctx, attempts[i])
	}
	return err
}

func (r *logReader) show(ctx context.Context, a wire.AttemptRecord) {
	id := a.ID(r.job)
	shown, known := r.shown[id]
	if !known {
		shown = new(logShown)
		r.shown[id] = shown
	} else if shown.ended {
		return
	}
	text, unread := rpc.ReadAttemptFile.Call(ctx, r.client, wire.AttemptFileQuery{Worker: a.Worker, Attempt: id, File: wire.Log, Offset: shown.bytes})
	shown.bytes += int64(len(text))
	shown.ended = a.State != wire.AttemptRunning
	unseen := string(text)
	if shown.ended && a.HasLog && (shown.bytes == 0 || unread != nil) {
		unseen = fmt.Sprintf("[worker %s is away, or no longer has the whole log; this is its end]\n%s", a.Name, a.LogTail)
	}
	if detail := strings.TrimSpace(a.Detail); !strings.Contains(a.LogTail, detail) && !strings.Contains(unseen, detail) {
		unseen += detail + "\n"
	}
	if !known || unseen != "" && r.last != id || a.Reason != "" {
		r.printHeading(a)
	}
	printResult(unseen)
	if unseen != "" {
		r.midLine = !strings.HasSuffix(unseen, "\n")
	}
}

func (r *logReader) printHeading(a wire.AttemptRecord) {
	if r.midLine {
		fmt.Println()
	}
	if r.last.Job != "" {
		fmt.Println()
	}
	r.last, r.midLine = a.ID(r.job), false
	fmt.Printf("==> %s on %s: %s <==\n", r.last.Name(), printableLine(a.Name), a.State)
	if a.Reason != "" {
		fmt.Printf("[%s]\n", printableLine(a.Reason))
	}
}

func (r *logReader) finish() error {
	switch {
	case r.midLine:
		fmt.Println()
	case len(r.shown) > 0:
	case r.only != nil:
		return fmt.Errorf("%s has no such attempt: see `mrw status %[1]s --attempts`", r.job)
	default:
		fmt.Fprintln(os.Stderr, "No attempt has failed, or printed anything.")
	}
	return nil
}
