package hadoop

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"mrw/client"
)

// findDated is find, with a time for every folder.
func (s *shell) findDated(operand string) ([]client.Entry, error) {
	found, err := s.find(operand)
	if err != nil {
		return nil, err
	}
	return found, s.files.DateFolders(s.ctx, found)
}

// stat takes its first operand for the format if that has a %, as Hadoop does.
func (s *shell) stat(_ switches, operands []string) error {
	format := "%y"
	if strings.Contains(operands[0], "%") {
		format, operands = operands[0], operands[1:]
	}
	if len(operands) == 0 {
		return errors.New("a path must follow the format")
	}
	return s.eachOperand("stat", operands, func(operand string) error {
		found, err := s.findDated(operand)
		for i := 0; i < len(found) && err == nil; i++ {
			var line string
			if line, err = s.formatStat(format, found[i]); err == nil {
				fmt.Println(line)
			}
		}
		return err
	})
}

// formatStat gives the same mode and owner as ls.
func (s *shell) formatStat(format string, entry client.Entry) (string, error) {
	fields := map[byte]any{
		'a': "644", 'A': "rw-r--r--", 'b': entry.Size, 'F': "regular file", 'g': "supergroup", 'n': s.Printable(strings.TrimPrefix(entry.Path.Base(), "/")),
		'o': 0, 'r': replicas(entry), 'u': s.owner(), 'y': entry.Modified.UTC().Format(time.DateTime), 'Y': entry.Modified.UnixMilli(),
	}
	if entry.Kind == client.Folder {
		fields['a'], fields['A'], fields['F'], fields['r'] = "755", "rwxr-xr-x", "directory", 0
	} else if entry.Layout != nil {
		fields['o'] = entry.Layout.BlockSize
	}
	var line strings.Builder
	for i := 0; i < len(format); i++ {
		if format[i] != '%' {
			line.WriteByte(format[i])
		} else if i++; i == len(format) {
			break
		} else if format[i] == 'x' || format[i] == 'X' {
			return "", errors.New("no time of access is kept: %y and %Y give the time of the last change")
		} else if value, known := fields[format[i]]; known {
			fmt.Fprint(&line, value)
		} else {
			line.WriteByte(format[i])
		}
	}
	return line.String(), nil
}

func (s *shell) owner() string { return strings.ReplaceAll(s.user, " ", "_") }
