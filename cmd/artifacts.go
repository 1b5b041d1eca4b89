package cmd

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/pprof/profile"
	"github.com/urfave/cli/v2"

	"mrw/internal/abspath"
	"mrw/master/dashboard"
	"mrw/store"
	"mrw/wire"
	"mrw/wire/rpc"
)

// artifacts is what a command is to save of a job beside its output.
type artifacts struct{ report, profiles string }

func (saved *artifacts) reportFlag() cli.Flag {
	return option(&saved.report, "report", "save the job's page as `FILE.html`", "", parseReport)
}

func (saved *artifacts) profileFlag(options *wire.Options) cli.Flag {
	return option(&saved.profiles, "profile", "save processor profiles of the maps and the reducers in `DIR`", "", func(dir string) (string, error) {
		options.Profile = true
		return parseLocal(dir)
	})
}

func parseLocal(text string) (string, error) {
	if _, err := parseText[string](text); err != nil {
		return "", err
	}
	return abspath.Of(text)
}

// parseReport checks, before the job runs, that the report can be saved. It may replace only an earlier report.
func parseReport(text string) (string, error) {
	name, err := parseLocal(text)
	if err != nil {
		return "", err
	}
	existing, err := os.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		_, err = os.Stat(filepath.Dir(name))
		return name, err
	} else if err != nil {
		return "", err
	}
	defer existing.Close()
	if start, err := io.ReadAll(io.LimitReader(existing, int64(len(dashboard.ReportMark)))); err != nil || len(start) > 0 && string(start) != dashboard.ReportMark {
		return "", errors.New("it exists, and is not an earlier report")
	}
	return name, nil
}

func (saved *artifacts) save(ctx context.Context, client *rpc.Client, job wire.JobID) (err error) {
	if saved.report != "" {
		err = replaceFile(ctx, saved.report, func(file io.Writer) error { return dashboard.WriteReport(ctx, file, client, job) })
	}
	if saved.profiles != "" {
		err = errors.Join(err, saveProfiles(ctx, client, job, saved.profiles))
	}
	return err
}

func replaceFile(ctx context.Context, name string, write func(io.Writer) error) error {
	if err := store.Save(ctx, store.Disk{}, wire.SchemeFile.Path(name), store.Options{Replace: true}, write); err != nil {
		return fmt.Errorf("saving %s: %w", name, err)
	}
	fmt.Fprintln(os.Stderr, "saved", printableLine(name))
	return nil
}

// maxProfiles of one kind of task are plenty to show where its time goes.
const maxProfiles = 500

func saveProfiles(ctx context.Context, client *rpc.Client, job wire.JobID, dir string) error {
	attempts, err := client.Attempts(ctx, job)
	if err != nil {
		return err
	}
	for _, kind := range []wire.TaskKind{wire.Map, wire.Reduce} {
		var profiles []*profile.Profile
		for _, a := range attempts {
			if a.Kind != kind || len(profiles) == maxProfiles {
				continue
			}
			// An attempt that was killed has none, and its worker may have gone.
			if data, _ := rpc.ReadAttemptFile.Call(ctx, client, wire.AttemptFileQuery{Worker: a.Worker, Attempt: a.ID(job), File: wire.Profile}); len(data) > 0 {
				if parsed, err := profile.ParseData(data); err == nil {
					profiles = append(profiles, parsed)
				}
			}
		}
		if len(profiles) == 0 {
			continue
		}
		merged, err := profile.Merge(profiles)
		if err = errors.Join(err, os.MkdirAll(dir, 0o777)); err == nil {
			err = replaceFile(ctx, filepath.Join(dir, kind.String()+".pprof"), merged.Write)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
