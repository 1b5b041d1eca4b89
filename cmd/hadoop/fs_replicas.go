package hadoop

import (
	"fmt"
	"io/fs"
	"strconv"

	"mrw/client"
	"mrw/wire"
)

func (s *shell) setrep(given switches, operands []string) error {
	paths, err := collect(operands[1:], s.sources)
	if err != nil {
		return err
	}
	replicas, err := parseReplicas("N", operands[0])
	if err != nil {
		return err
	}
	if err := s.files.SetReplicas(s.ctx, replicas, paths...); err != nil || !given["w"] {
		return err
	}
	return s.awaitReplicas(replicas, operands[1:])
}

func parseReplicas(name, text string) (int, error) {
	replicas, err := strconv.Atoi(text)
	if err != nil || replicas < 1 || replicas > wire.MaxReplicas {
		return 0, wire.Errorf(wire.ErrInvalid, "%s cannot be %q: write a whole number from 1 to %d", name, text, wire.MaxReplicas)
	}
	return replicas, nil
}

// awaitReplicas is the -w of -setrep.
func (s *shell) awaitReplicas(replicas int, operands []string) error {
	var files []client.Entry
	var names []string
	for _, operand := range operands {
		if err := s.each(operand, func(top client.Entry) error {
			return s.files.Walk(s.ctx, top, func(entry client.Entry) error {
				if entry.Path != top.Path && entry.Path.IsReserved() {
					return fs.SkipDir
				} else if entry.Kind == client.File {
					files, names = append(files, entry), append(names, s.Printable(s.shown(operand, entry.Path)))
					fmt.Printf("Replication %d set: %s\n", replicas, names[len(names)-1])
				}
				return nil
			})
		}); err != nil {
			return err
		}
	}
	for i, file := range files {
		fmt.Printf("Waiting for %s ...", names[i])
		if err := s.files.AwaitReplicas(s.ctx, client.URL(file.Path)); err != nil {
			fmt.Println()
			return err
		}
		fmt.Println(" done")
	}
	return nil
}
