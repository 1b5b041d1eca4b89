package master

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"strings"
	"testing"

	"mrw/internal/durable/crashtest"
	"mrw/internal/nodedir"
	"mrw/wire"
	"mrw/wire/transport"
)

func inMasterFolder(dir string, do func(*nodedir.Dir) error) error {
	folder, err := nodedir.Claim(filepath.Join(dir, ".mrw/master"))
	if err != nil {
		return err
	}
	defer folder.Release()
	return do(folder)
}

// identifyIn does what Start does before it listens, and passes on what the master then tells others.
func identifyIn(dir string, tell func(key, value string)) error {
	return inMasterFolder(dir, func(folder *nodedir.Dir) (err error) {
		m := &Master{config: Config{Folder: folder, Log: slog.New(slog.DiscardHandler)}}
		if m.config.Token, err = ReadToken(folder.Path); err != nil {
			m.config.Token = transport.NewToken()
		}
		if m.storage, err = openStorage(folder, slog.New(slog.DiscardHandler)); err != nil {
			return err
		}
		defer m.storage.close()
		self, err := m.identify(context.Background())
		if err == nil {
			tell("cluster", string(self.Cluster))
			tell("generation", fmt.Sprint(self.Generation))
			if m.firstRun != nil {
				tell("first run", string(wire.NewID[wire.BootID]())) // so a second one differs
			}
			tell("id", string(m.storage.id))
			tell("token", string(m.config.Token))
		}
		return err
	})
}

// startsAsTold requires that the master starts, with the identity that others know.
func startsAsTold(dir string, acks crashtest.Acks) error {
	var changed error
	err := identifyIn(dir, func(key, value string) {
		if told, ok := acks[key]; ok && value != told {
			changed = fmt.Errorf("the %s has changed from %s to %s", key, told, value)
		}
	})
	return errors.Join(err, changed)
}

func foundCluster(dir string) error { return identifyIn(dir, func(string, string) {}) }

// newGeneration runs a restore or a recovery, and starts the master. One that was
// cut short may leave a folder that refuses to start, and says why.
func newGeneration(name string, setup func(string) error, prepare func(*nodedir.Dir) error, want crashtest.Acks) crashtest.Scenario {
	isCutShort := func(err error) bool { return err != nil && strings.Contains(err.Error(), "was cut short") }
	var prepared string // the folder in which prepare has succeeded
	return crashtest.Scenario{
		Name: name, Setup: setup,
		Run: func(dir string, acknowledge func(key, value string)) error {
			if prepared == dir {
				return identifyIn(dir, acknowledge)
			}
			if err := inMasterFolder(dir, prepare); err == nil {
				prepared = dir
				acknowledge("prepared", "yes")
				for key, value := range want {
					acknowledge(key, value)
				}
			} else if !errors.Is(err, wire.ErrExists) { // as after a restore that was killed
				return err
			}
			if err := identifyIn(dir, acknowledge); !isCutShort(err) {
				return err
			}
			return nil
		},
		Check: func(dir string, acks crashtest.Acks) error {
			if err := startsAsTold(dir, acks); len(acks) > 0 || !isCutShort(err) {
				return err
			}
			return nil
		},
	}
}

func TestPowerCut(t *testing.T) {
	t.Parallel()
	token := transport.NewToken()
	restore := func(folder *nodedir.Dir) error {
		_, err := (&Backup{backupHeader{Cluster: "restored"}, newState()}).Restore(t.Context(), folder, token)
		return err
	}
	scenarios := []crashtest.Scenario{
		{Name: "the first start", Run: identifyIn, Check: startsAsTold},
		newGeneration("a restore", nil, restore, crashtest.Acks{"cluster": "restored", "token": string(token)}),
		newGeneration("a recovery", foundCluster, func(folder *nodedir.Dir) error { return Recover(t.Context(), folder) }, nil),
		{
			Name: "a new token", Setup: foundCluster, Check: startsAsTold,
			Run: func(dir string, acknowledge func(key, value string)) error {
				err := inMasterFolder(dir, func(folder *nodedir.Dir) error { return SaveToken(folder, token) })
				acknowledge("token", string(token))
				return err
			},
		},
		{
			Name: "hearing of a newer generation", Setup: foundCluster,
			Run: func(dir string, acknowledge func(key, value string)) error {
				return inMasterFolder(dir, func(folder *nodedir.Dir) error {
					(&Master{config: Config{Folder: folder}, stop: func(error) { acknowledge("stopped", "yes") }}).stopAsReplaced(1)
					return nil
				})
			},
			Check: func(dir string, acks crashtest.Acks) error {
				if err := foundCluster(dir); !errors.Is(err, errReplaced) && (err != nil || len(acks) > 0) {
					return errors.Join(errors.New("the master does not know that it was replaced"), err)
				}
				return nil
			},
		},
	}
	for i := range scenarios {
		scenarios[i].SelfSynced = []string{"raft.db", "snapshots"}
	}
	crashtest.Run(t, nil, scenarios...)
}
