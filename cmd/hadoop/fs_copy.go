package hadoop

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/dustin/go-humanize"

	"mrw/client"
	"mrw/internal/pipe"
	"mrw/wire"
)

// These commands match Hadoop's patterns here. The client gets only paths that exist, so it never takes one for a pattern.

func (s *shell) put(given switches, operands []string) error {
	return s.copy(given, operands, s.localSources, func(ctx context.Context, sources []string, target string, options client.WriteOptions) error {
		if len(sources) == 1 {
			if stream, err := pipe.Open(sources[0]); err != nil {
				return err
			} else if stream != nil {
				defer stream.Close()
				return s.files.Write(ctx, stream, target, options)
			}
		}
		return s.files.Put(ctx, sources, target, options)
	})
}

func (s *shell) cp(given switches, operands []string) error {
	return s.copy(given, operands, s.sources, s.files.Copy)
}

// copier is a method of [client.Files] that copies.
type copier func(ctx context.Context, sources []string, target string, options client.WriteOptions) error

func (s *shell) copy(given switches, operands []string, find func(string) ([]string, error), run copier) error {
	options, err := s.layout()
	if err != nil {
		return err
	}
	options.Replace = given["f"]
	sources, target, err := resolve(operands, find, s.target)
	if err != nil {
		return err
	}
	return run(s.ctx, sources, target, options)
}

func (s *shell) get(given switches, operands []string) error {
	return s.download(operands, given["f"], s.files.Get, client.Separator{})
}

func (s *shell) getmerge(given switches, operands []string) error {
	separator := client.Separator{SkipEmpty: given["skip-empty-file"]}
	if given["nl"] {
		separator.Text = "\n"
	}
	return s.download(operands, true, func(ctx context.Context, sources []string, target string, options client.WriteOptions) error {
		return s.files.GetMergeSeparated(ctx, sources, target, separator, options)
	}, separator)
}

func (s *shell) download(operands []string, replace bool, run copier, onStdout client.Separator) error {
	sources, target, err := resolve(operands, s.sources, s.local)
	if err != nil {
		return err
	} else if target == "-" {
		return s.files.CatSeparated(s.ctx, os.Stdout, onStdout, sources...)
	}
	return run(s.ctx, sources, target, client.WriteOptions{Replace: replace})
}

func (s *shell) mv(_ switches, operands []string) error {
	last := operands[len(operands)-1]
	if p, err := s.pattern(last); err == nil && p.root.Scheme() != wire.SchemeCluster {
		sources, target, err := resolve(operands, s.find, s.target)
		if err != nil {
			return err
		} else if p.root.Scheme() == wire.SchemeFile {
			return s.files.MoveOnDisk(s.ctx, sources, target)
		}
		return s.inHadoopsWords(last, s.files.MoveInBucket(s.ctx, sources, target))
	}
	sources, target, err := resolve(operands, s.sources, s.target)
	if err != nil {
		return err
	}
	return s.files.Rename(s.ctx, sources, target)
}

func collect[T any](operands []string, find func(string) ([]T, error)) (all []T, err error) {
	for _, operand := range operands {
		found, err := find(operand)
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	return all, nil
}

// resolve returns the sources and the target of a command whose last operand is its target.
func resolve[T any](operands []string, find func(string) ([]T, error), locate func(string) (string, error)) (sources []T, target string, err error) {
	last := operands[len(operands)-1]
	if sources, err = collect(operands[:len(operands)-1], find); err != nil {
		return nil, "", err
	}
	target, err = locate(last)
	if strings.HasSuffix(last, "/") || last == "." { // the home folder may not exist yet
		target += "/"
	}
	return sources, target, err
}

func (s *shell) sources(operand string) (paths []string, err error) {
	found, err := s.findReadable(operand)
	for _, entry := range found {
		paths = append(paths, client.URL(entry.Path))
	}
	return paths, err
}

// localSources prefers a name to a pattern, since Hadoop's -put takes no patterns at all.
func (s *shell) localSources(operand string) ([]string, error) {
	name, err := s.local(operand)
	if _, absent := os.Lstat(name); err != nil || absent == nil || name == "-" || name == "" {
		return []string{name}, err
	} else if urlForm.MatchString(operand) {
		return s.sources(operand)
	} else if !filepath.IsAbs(name) {
		dir, err := workingFolder()
		if err != nil {
			return nil, err
		}
		name = escape(dir) + "/" + name
	}
	paths, err := s.sources("file://" + name)
	if errors.Is(err, fs.ErrNotExist) {
		err = missingError(operand)
	}
	return paths, err
}

func (s *shell) target(operand string) (string, error) {
	paths, err := s.targets(operand)
	if err != nil {
		return "", err
	} else if len(paths) > 1 {
		return "", fmt.Errorf("`%s': Too many matches", operand)
	}
	return client.URL(paths[0]), nil
}

// layout is how the properties want new files to be stored.
func (s *shell) layout() (layout client.WriteOptions, err error) {
	const replication, blockSize = "dfs.replication", "dfs.blocksize"
	if text, given := s.properties[replication]; given {
		if layout.Replicas, err = parseReplicas(replication, strings.TrimSpace(text)); err != nil {
			return layout, s.withSourceFile(replication, err)
		}
	}
	if text, given := s.properties[blockSize]; given {
		binary := strings.TrimSpace(text)
		if strings.TrimRight(binary, "kmgKMG") != binary { // Hadoop's prefixes are powers of two
			binary += "iB"
		}
		size, err := humanize.ParseBytes(binary)
		if err != nil || size < wire.MinBlockSize || size > wire.MaxBlockSize {
			return layout, s.withSourceFile(blockSize, fmt.Errorf("%s cannot be %q: write a size from 1k to 1g", blockSize, text))
		}
		layout.BlockSize = int64(size)
	}
	return layout, nil
}
