package master

import (
	"errors"
	"io"
	"log/slog"
	"strings"
	"testing"

	"mrw/store"
	"mrw/wire"
)

func TestARestoreThatIsCutShortStartsNoMaster(t *testing.T) {
	folder, err := store.ClaimFolder(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer folder.Release()
	if err := (identity{Cluster: "one"}).becomeClaimant(folder, func() error { return io.ErrShortWrite }); !errors.Is(err, io.ErrShortWrite) {
		t.Fatal(err)
	}
	_, err = Start(t.Context(), Config{Token: wire.NewToken(), Folder: folder, Listen: "127.0.0.1:0", Log: slog.New(slog.DiscardHandler)})
	if err == nil || !strings.Contains(err.Error(), "cut short") {
		t.Errorf("got %v", err)
	}
}
