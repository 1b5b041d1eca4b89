// Package scaffold writes the Go module of `mrw new`. mrw has no public module path, so the new module
// gets a copy of mrw's source, and builds wherever it is moved or checked out.
package scaffold

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"mrw/internal/abspath"
)

const (
	// Module is the new module's path, and so the name of its binary. It is not taken from the
	// folder, whose name may be invalid as a path, or be that of mrw or of a standard package.
	Module = "myjobs"
	// SourceFolder is the module's folder for mrw's source.
	SourceFolder = "mrw-source"
)

//go:embed template/*.txt
var template embed.FS

// WriteModule writes a module with a job, its test and mrw's source into dir, which it makes if need be.
// It replaces nothing, and leaves dir as it was if it fails. The error is [fs.ErrExist] if a file is in the way.
func WriteModule(dir string, source fs.FS) error {
	dir, err := abspath.Of(dir)
	if err != nil {
		return err
	}
	existing, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	files, err := moduleFiles(source)
	if err != nil {
		return err
	}
	for _, entry := range existing {
		switch name := entry.Name(); {
		case name == ".gitignore":
			delete(files, name)
		case conflictsWithModule(name):
			return fmt.Errorf("%s: %w: choose another folder, or use --source-only to add mrw to a module of yours", filepath.Join(dir, name), fs.ErrExist)
		}
	}
	return writeAll(dir, files)
}

// WriteSource is like [WriteModule], but writes only the [SourceFolder].
func WriteSource(dir string, source fs.FS) error {
	dir, err := abspath.Of(dir)
	if err != nil {
		return err
	}
	folder := filepath.Join(dir, SourceFolder)
	if _, err := os.Lstat(folder); err == nil {
		return fmt.Errorf("%s: %w: to upgrade it, remove it first", folder, fs.ErrExist)
	}
	files, err := sourceFiles(source)
	if err != nil {
		return err
	}
	return writeAll(dir, files)
}

// conflictsWithModule reports whether the module needs the name, or would not build beside it.
func conflictsWithModule(name string) bool {
	return path.Ext(name) == ".go" || slices.Contains([]string{"go.mod", "go.sum", "vendor", Module, SourceFolder}, name)
}

func sourceFiles(source fs.FS) (fileSet, error) {
	files := fileSet{}
	return files, fs.WalkDir(source, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !strings.HasSuffix(name, "_test.go") {
			files[path.Join(SourceFolder, name)], err = fs.ReadFile(source, name)
		}
		return err
	})
}

func moduleFiles(source fs.FS) (fileSet, error) {
	files, err := sourceFiles(source)
	if err != nil {
		return nil, err
	}
	files["go.mod"] = goMod(files[SourceFolder+"/go.mod"])
	files["go.sum"] = files[SourceFolder+"/go.sum"]
	files[".gitignore"] = []byte("/" + Module + "\n")
	for _, name := range []string{"main.go", "main_test.go"} {
		if files[name], err = template.ReadFile("template/" + name + ".txt"); err != nil {
			return nil, err
		}
	}
	return files, nil
}

// goMod makes the module's go.mod from mrw's. The go command builds only if
// it lists all that mrw requires, so `go mod tidy` would be needed otherwise.
func goMod(ofMRW []byte) []byte {
	goVersion := regexp.MustCompile(`(?m)^go \S+`).Find(ofMRW)
	requirements := regexp.MustCompile(`(?m)^\t\S+ v\S+`).FindAllString(string(ofMRW), -1)
	slices.Sort(requirements)
	text := fmt.Appendf(nil, "module %s\n\n%s\n\nrequire mrw v0.0.0\n\nreplace mrw => ./%s\n\nrequire (\n", Module, goVersion, SourceFolder)
	for _, requirement := range requirements {
		text = append(text, requirement+" // indirect\n"...)
	}
	return append(text, ")\n"...)
}
