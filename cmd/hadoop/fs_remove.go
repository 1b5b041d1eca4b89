package hadoop

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"strings"

	"mrw/client"
	"mrw/wire"
)

func (s *shell) rm(given switches, operand string) error {
	const trash = "fs.trash.interval"
	minutes, _ := strconv.ParseFloat(strings.TrimSpace(s.properties[trash]), 64)
	remove := s.files.RemoveAll
	if given["skipTrash"] {
		minutes, remove = 0, s.files.DeleteAll
	}
	err := s.each(operand, func(entry client.Entry) error {
		if entry.Kind == client.Folder && !given["r"] && !given["R"] {
			return s.isFolder(operand, entry)
		} else if minutes > 0 && entry.Path.Scheme() != wire.SchemeCluster {
			return s.withSourceFile(trash, fmt.Errorf("%s asks for a trash, and only the cluster's store has one: add -skipTrash to delete `%s' for good", trash, operand))
		} else if err := remove(s.ctx, client.URL(entry.Path)); err != nil {
			return s.inHadoopsWords(operand, err)
		}
		fmt.Println("Deleted", s.Printable(s.shown(operand, entry.Path)))
		return nil
	})
	if given["f"] && errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// expunge deletes only what has expired, as Hadoop's does, unless it is given -immediate. The master has done that already.
func (s *shell) expunge(given switches, _ []string) error {
	if s.root.Scheme() != wire.SchemeCluster {
		fmt.Fprintln(os.Stderr, "There is nothing to expunge: only the cluster's store has a trash.")
		return nil
	}
	entries, err := s.files.OwnTrash(s.ctx)
	switch {
	case err != nil || len(entries) == 0:
	case !given["immediate"]:
		fmt.Fprintf(os.Stderr, "Items of yours that have not expired, and stay in the trash: %d. -expunge -immediate deletes them, and `mrw fs trash` lists them.\n", len(entries))
	default:
		if err = s.files.Purge(s.ctx, entries); err == nil {
			fmt.Printf("Items deleted from the trash: %d\n", len(entries))
		}
	}
	return err
}
