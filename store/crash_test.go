package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"strings"
	"testing"

	"mrw/internal/durable/crashtest"
	"mrw/wire"
)

func TestPowerCut(t *testing.T) {
	t.Parallel()
	ctx, s := t.Context(), Router{}
	scenarios := []crashtest.Scenario{savingAndMoving(ctx, s), publishing(ctx, s, false), publishing(ctx, s, true), copying(ctx, s, false), copying(ctx, s, true), joining(ctx, s)}
	unneeded := map[string]string{"putClaimMarker": "a marker that a killed process has moved in must reach the disk before any partition does"}
	crashtest.Run(t, unneeded, append(scenarios, publishingPartitions(ctx, s)...)...)
}

var (
	oldOutput = map[string]string{SuccessMarker: "", "part-r-00000": "old 0", "part-r-00001": "old 1"}
	newOutput = map[string]string{SuccessMarker: "", "part-r-00000": "new 0", "part-r-00001": "new 1", "rejected-m-00000": "extra"}
)

func under(dir, name string) wire.Path { return wire.SchemeFile.Path(dir).Join(name) }

func writeFolder(dir wire.Path, files map[string]string) error {
	err := os.MkdirAll(dir.Name(), 0o700)
	for name, content := range files {
		err = errors.Join(err, os.WriteFile(dir.Join(name).Name(), []byte(content), 0o600))
	}
	return err
}

func saveText(ctx context.Context, s Store, path wire.Path, text string) error {
	return Save(ctx, s, path, Options{Replace: true}, func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	})
}

func savingAndMoving(ctx context.Context, s Store) crashtest.Scenario {
	return crashtest.Scenario{
		Name:  "saving a file in a new folder, and moving another there",
		Setup: func(dir string) error { return writeFolder(under(dir, "from"), map[string]string{"moved": "moved"}) },
		Run: func(dir string, acknowledge func(key, value string)) error {
			if err := s.MkdirAll(ctx, under(dir, "new/folder")); err != nil {
				return err
			}
			if err := saveText(ctx, s, under(dir, "new/folder/saved"), "saved"); err != nil {
				return err
			}
			acknowledge("saved", "yes")
			err := s.Rename(ctx, Move{From: under(dir, "from/moved"), To: under(dir, "new/folder/moved")})
			if err == nil {
				acknowledge("moved", "yes")
			}
			return ignoreAbsence(err) // a killed process has moved it
		},
		Check: func(dir string, acks crashtest.Acks) error {
			from, to := contents(under(dir, "from")), contents(under(dir, "new/folder"))
			for _, name := range []string{"saved", "moved"} {
				if got, exists := to[name]; got != name && (exists || acks[name] != "") {
					return fmt.Errorf("%s holds %q", name, got)
				}
			}
			if from["moved"] == "" && to["moved"] == "" || from["moved"] != "" && acks["moved"] != "" {
				return fmt.Errorf("the move has left %v and %v", from, to)
			}
			return nil
		},
	}
}

// publishing does what a job's tasks and driver do, and then what the cleanup does.
func publishing(ctx context.Context, s Store, overwrite bool) crashtest.Scenario {
	outputIn := func(dir string) Output {
		path := under(dir, "new/parent/out")
		return Output{Store: s, Path: path, Scratch: ScratchBeside(path, "job")}
	}
	partsOf := func(o Output) (parts []wire.NamedPart) {
		for _, name := range []string{"rejected-m-00000", "part-r-00000", "part-r-00001"} {
			parts = append(parts, wire.NamedPart{Name: name, Part: wire.Part{Path: o.Scratch.Join("attempt-" + name), Size: int64(len(newOutput[name]))}})
		}
		return parts
	}
	var logged string // the folder in which the master has logged that all parts are committed
	return crashtest.Scenario{
		Name: fmt.Sprint("publishing with overwrite=", overwrite),
		Setup: func(dir string) error {
			if !overwrite {
				return nil
			}
			return writeFolder(outputIn(dir).Path, oldOutput)
		},
		Run: func(dir string, acknowledge func(key, value string)) error {
			o := outputIn(dir)
			if logged != dir {
				err := s.MkdirAll(ctx, o.Scratch)
				for _, part := range partsOf(o) {
					err = errors.Join(err, saveText(ctx, s, part.Path, newOutput[part.Name]))
				}
				if err != nil {
					return err
				}
				logged = dir
				acknowledge("job", "committed")
			}
			if err := o.Publish(ctx, partsOf(o), overwrite); err != nil {
				return err
			}
			acknowledge("job", "succeeded")
			return s.RemoveAll(ctx, o.Scratch)
		},
		Check: func(dir string, acks crashtest.Acks) error {
			o := outputIn(dir)
			switch got := contents(o.Path); {
			case maps.Equal(got, newOutput):
			case acks["job"] == "succeeded":
				return fmt.Errorf("the job has succeeded, and its output is %v", got)
			case overwrite && maps.Equal(got, oldOutput):
			case mayExist(o.Path.Name()):
				return fmt.Errorf("the output is neither whole nor absent: %v", got)
			case overwrite && (!maps.Equal(contents(o.Scratch.Join(replacedFolder)), oldOutput) || !HoldsBothOutputs(o.Scratch.Name())):
				return errors.New("the old output is lost, or the cleanup would delete it")
			}
			if acks["job"] != "committed" {
				return nil
			}
			if err := o.Publish(ctx, partsOf(o), overwrite); err != nil || !maps.Equal(contents(o.Path), newOutput) {
				return errors.Join(fmt.Errorf("publishing again has left %v", contents(o.Path)), err)
			}
			return nil
		},
	}
}

// copying does what `mrw fs get` does with a job's output.
func copying(ctx context.Context, s Store, overEarlier bool) crashtest.Scenario {
	return crashtest.Scenario{
		Name: fmt.Sprint("copying an output with overwrite=", overEarlier),
		Setup: func(dir string) error {
			if err := writeFolder(under(dir, "source"), newOutput); err != nil || !overEarlier {
				return err
			}
			return writeFolder(under(dir, "new/copy"), oldOutput)
		},
		Run: func(dir string, acknowledge func(key, value string)) error {
			c := &Copy{Store: s, Options: Options{Replace: true}}
			if err := c.AddTree(ctx, Entry{Path: under(dir, "source"), Kind: Folder}, under(dir, "new/copy")); err != nil {
				return err
			}
			if err := c.Run(ctx); err != nil {
				return err
			}
			acknowledge("copy", "done")
			return nil
		},
		Check: func(dir string, acks crashtest.Acks) error {
			got := contents(under(dir, "new/copy"))
			maps.DeleteFunc(got, func(name, _ string) bool { return strings.HasPrefix(name, ".") })
			for name, content := range got {
				if old, existed := oldOutput[name]; content != newOutput[name] && (!existed || content != old) {
					return fmt.Errorf("%s is torn: %q", name, content)
				}
			}
			_, isMarked := got[SuccessMarker]
			if !maps.Equal(got, newOutput) && (len(acks) > 0 || isMarked && !maps.Equal(got, oldOutput)) {
				return fmt.Errorf("the copy passes for whole, and is %v", got)
			}
			return nil
		},
	}
}

func joining(ctx context.Context, s Store) crashtest.Scenario {
	return crashtest.Scenario{
		Name: "joining parts",
		Setup: func(dir string) error {
			return writeFolder(under(dir, "scratch"), map[string]string{"a": "one ", "b": "two"})
		},
		Run: func(dir string, acknowledge func(key, value string)) error {
			o := Output{Store: s, Path: under(dir, "out"), Scratch: under(dir, "scratch")}
			sources := []wire.Part{{Path: o.Scratch.Join("a"), Size: 4}, {Path: o.Scratch.Join("b"), Size: 3}}
			_, err := o.JoinParts(ctx, o.Scratch.Join("joined"), "part-r-00000", Options{Replace: true}, sources)
			if err == nil {
				acknowledge("joined", "yes")
			}
			return err
		},
		Check: func(dir string, acks crashtest.Acks) error {
			if got, exists := contents(under(dir, "scratch"))["joined"]; got != "one two" && (exists || len(acks) > 0) {
				return fmt.Errorf("the joined part holds %q", got)
			}
			return nil
		},
	}
}
