package hadoop

import (
	"cmp"
	"fmt"
	"os"
	"strconv"
	"text/tabwriter"

	"mrw/client"
	"mrw/wire"
)

func size(bytes int64, given switches) string {
	if !given["h"] || bytes < 1024 {
		return strconv.FormatInt(bytes, 10)
	}
	scaled, unit := float64(bytes)/1024, 0
	for ; scaled >= 1024; scaled /= 1024 {
		unit++
	}
	return fmt.Sprintf("%.1f %c", scaled, "KMGTPE"[unit])
}

func replicas(entry client.Entry) int64 {
	if entry.Layout == nil {
		return 1
	}
	return int64(entry.Layout.Replicas)
}

// ls shows the usual modes and owner, as the store keeps none.
func (s *shell) ls(given switches, operand string) error {
	var list func(entry client.Entry, opened bool) error
	list = func(entry client.Entry, opened bool) error {
		mode, copies, name := "-rw-r--r--", fmt.Sprint(replicas(entry)), s.Printable(s.shown(operand, entry.Path))
		if entry.Kind == client.Folder {
			mode, copies = "drwxr-xr-x", "-"
		}
		if !opened && given["C"] {
			fmt.Println(name)
		} else if !opened {
			fmt.Printf("%s %3s %s supergroup %10s %s %s\n", mode, copies, s.owner(), size(entry.Size, given), entry.Modified.Local().Format("2006-01-02 15:04"), name)
		}
		if entry.Kind != client.Folder || given["d"] || !opened && !given["R"] {
			return nil
		}
		children, err := s.files.List(s.ctx, client.URL(entry.Path))
		if err == nil && !given["C"] {
			err = s.files.DateFolders(s.ctx, children)
		}
		if len(children) > 0 && !given["R"] && !given["C"] {
			fmt.Printf("Found %d items\n", len(children))
		}
		for i := 0; i < len(children) && err == nil; i++ {
			err = list(children[i], false)
		}
		return err
	}
	find := s.find
	if given["d"] {
		find = s.findDated
	}
	found, err := find(operand)
	for i := 0; i < len(found) && err == nil; i++ {
		err = list(found[i], found[i].Kind == client.Folder && !given["d"])
	}
	return err
}

func (s *shell) du(given switches, operand string) error {
	return s.each(operand, func(top client.Entry) (err error) {
		entries := []client.Entry{top}
		if top.Kind == client.Folder && !given["s"] {
			entries, err = s.files.List(s.ctx, client.URL(top.Path))
		}
		for i := 0; i < len(entries) && err == nil; i++ {
			var t client.Usage
			if t, err = s.files.Usage(s.ctx, entries[i]); err == nil {
				fmt.Printf("%s  %s  %s\n", size(t.Size, given), size(t.Replicated, given), s.Printable(s.shown(operand, entries[i].Path)))
			}
		}
		return err
	})
}

func (s *shell) count(given switches, operand string) error {
	return s.each(operand, func(top client.Entry) error {
		t, err := s.files.Usage(s.ctx, top)
		if err == nil {
			fmt.Printf("%12d %12d %18s %s\n", t.Folders, t.Files, size(t.Size, given), s.Printable(s.shown(operand, top.Path)))
		}
		return err
	})
}

func (s *shell) df(given switches, operands []string) error {
	out := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	heading := "Filesystem\tSize\tUsed\tAvailable\tUse%\n"
	err := s.eachOperand("df", operands, func(operand string) error {
		return s.each(operand, func(entry client.Entry) error {
			space, err := s.files.Space(s.ctx, entry.Path)
			if err != nil {
				return err
			}
			name := "file:///"
			if entry.Path.Scheme() == wire.SchemeCluster {
				name = fmt.Sprint("hdfs://", s.client.RPC().Known()[0])
			}
			fmt.Fprintf(out, "%s%s\t%s\t%s\t%s\t%.0f%%\n", heading, name, size(space.Size, given), size(space.Used, given), size(space.Free, given), percent(space.Used, space.Size))
			heading = ""
			return nil
		})
	})
	return cmp.Or(err, out.Flush())
}
