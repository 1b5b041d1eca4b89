package master

import (
	"errors"
	"io"
	"log/slog"
	"strings"
	"testing"

	"mrw/internal/nodedir"
	"mrw/wire/transport"
)

func TestARestoreThatIsCutShortStartsNoMaster(t *testing.T) {
	folder, err := nodedir.Claim(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer folder.Release()
	if err := (identity{Cluster: "one"}).rewriteLog(folder, func() error { return io.ErrShortWrite }); !errors.Is(err, io.ErrShortWrite) {
		t.Fatal(err)
	}
	_, err = Start(t.Context(), Config{Token: transport.NewToken(), Folder: folder, Listen: "127.0.0.1:0", Log: slog.New(slog.DiscardHandler)})
	if err == nil || !strings.Contains(err.Error(), "cut short") {
		t.Errorf("got %v", err)
	}
}

func TestVersion1IdentityKeepsItsOptionalFields(t *testing.T) {
	folder := &nodedir.Dir{Path: t.TempDir()}
	for text, want := range map[string]recoveryState{"seceding": recovering, "claimant": recovered, "isolated": isolated, "replaced": replaced} {
		err := folder.Save("master.json", []byte(`{"version":1,"cluster":"one","generation":1798737781126,"standing":"`+text+`"}`))
		if got, readErr := readIdentity(folder); err != nil || got != (identity{1, "one", 1798737781126, want}) {
			t.Errorf("got %+v, %v", got, errors.Join(err, readErr))
		}
	}
}
