package subprocess

import (
	"archive/tar"
	"archive/zip"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/gzip"

	"mrw/wire"
)

func unpackerFor(archive wire.Path) func(*os.Root, *io.SectionReader) error {
	switch name := strings.ToLower(archive.Base()); {
	case path.Ext(name) == ".zip" || path.Ext(name) == ".jar":
		return unzip
	case path.Ext(name) == ".tar":
		return func(root *os.Root, content *io.SectionReader) error { return untar(root, content) }
	case path.Ext(name) == ".tgz" || strings.HasSuffix(name, ".tar.gz"):
		return func(root *os.Root, content *io.SectionReader) error {
			plain, err := gzip.NewReader(content)
			if err == nil {
				err = untar(root, plain)
			}
			if err == nil {
				_, err = io.Copy(io.Discard, plain) // to reach the checksum
			}
			return err
		}
	}
	return nil
}

func unzip(root *os.Root, content *io.SectionReader) error {
	archive, err := zip.NewReader(content, content.Size())
	for i := 0; err == nil && i < len(archive.File); i++ {
		var member io.ReadCloser
		if member, err = archive.File[i].Open(); err == nil {
			err = errors.Join(extract(root, archive.File[i].Name, archive.File[i].Mode(), member), member.Close())
		}
	}
	return err
}

func untar(root *os.Root, content io.Reader) error {
	for archive := tar.NewReader(content); ; {
		header, err := archive.Next()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil || header.Typeflag == tar.TypeXGlobalHeader:
		case header.Typeflag == tar.TypeLink:
			if err = root.MkdirAll(path.Dir(header.Name), 0o700); err == nil {
				err = root.Link(header.Linkname, header.Name)
			}
		case header.Typeflag == tar.TypeSymlink:
			err = extract(root, header.Name, fs.ModeSymlink, strings.NewReader(header.Linkname))
		default:
			err = extract(root, header.Name, header.FileInfo().Mode(), archive)
		}
		if err != nil {
			return err
		}
	}
}

// extract makes a folder, a file, or a symbolic link to what content says.
func extract(root *os.Root, name string, mode fs.FileMode, content io.Reader) error {
	if name = path.Clean(name); !filepath.IsLocal(name) {
		return invalid("%q would lie outside the archive's folder", name)
	} else if mode.IsDir() {
		return root.MkdirAll(name, 0o700)
	} else if err := root.MkdirAll(path.Dir(name), 0o700); err != nil {
		return err
	}
	if mode&fs.ModeSymlink != 0 {
		target, err := io.ReadAll(io.LimitReader(content, 4096))
		if err != nil {
			return err
		}
		return root.Symlink(string(target), name)
	}
	_ = root.Remove(name) // the later of two members of one name wins
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o500)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}
