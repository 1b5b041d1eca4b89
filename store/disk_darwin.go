package store

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

func renameExclusive(from, to string) error {
	err := unix.RenamexNp(from, to, unix.RENAME_EXCL)
	if errors.Is(err, unix.ENOTSUP) { // network volumes lack the flag
		return renameIfAbsent(from, to)
	}
	return err
}

func writeBehind(*os.File, int64, int64) {}
