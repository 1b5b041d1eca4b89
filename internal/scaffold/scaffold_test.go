package scaffold

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"testing/fstest"

	"mrw"
)

var smallSource = fstest.MapFS{
	"go.mod": {Data: []byte("module mrw\n\ngo 1.26.0\n")}, "go.sum": {},
	"jobs/a.go": {Data: []byte("package jobs\n")}, "jobs/a_test.go": {},
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// contents returns everything under dir, with "folder" as the content of a folder.
func contents(t *testing.T, dir string) map[string]string {
	t.Helper()
	found := map[string]string{}
	check(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		content := []byte("folder")
		if err == nil && !entry.IsDir() {
			content, err = os.ReadFile(filepath.Join(dir, name))
		}
		found[name] = string(content)
		return err
	}))
	delete(found, ".")
	return found
}

// The go command resolves every import, checksum and embedded file here. scripts/check-release also compiles them.
func TestAMovedModuleNeedsNoTidying(t *testing.T) {
	first, moved := filepath.Join(t.TempDir(), "my jobs!"), filepath.Join(t.TempDir(), "mrw")
	check(t, WriteModule(first, mrw.Source))
	check(t, os.Rename(first, moved))
	list := exec.Command("go", "list", "-mod=readonly", "-buildvcs=false", "-deps", "-test", "./...", "mrw/client/private")
	list.Dir, list.Env = moved, append(os.Environ(), "GOWORK=off")
	listed, err := list.CombinedOutput()
	packages := strings.Split(string(listed), "\n")
	if err != nil || !slices.Contains(packages, Module) || !slices.Contains(packages, "mrw/jobs/jobstest") {
		t.Errorf("%v: %s", err, listed)
	}
	if slices.Contains(packages, "mrw") {
		t.Error("a user's program would carry the source")
	}
}

func TestTheJobIsTheManuals(t *testing.T) {
	page, err := os.ReadFile("../../docs/writing-jobs.md")
	check(t, err)
	dir := t.TempDir()
	check(t, WriteModule(dir, smallSource))
	if job := contents(t, dir)["main.go"]; !strings.Contains(string(page), "```go\n"+job+"```") {
		t.Errorf("the manual does not show:\n%s", job)
	}
}

func TestOtherFilesInTheFolderAreKept(t *testing.T) {
	t.Chdir(t.TempDir())
	check(t, errors.Join(os.WriteFile(".gitignore", []byte("mine"), 0o600), os.WriteFile("mrw", []byte("binary"), 0o600)))
	check(t, WriteModule(".", smallSource))
	got := contents(t, ".")
	want := strings.Fields(".gitignore go.mod go.sum main.go main_test.go mrw mrw-source mrw-source/go.mod mrw-source/go.sum mrw-source/jobs mrw-source/jobs/a.go")
	if !slices.Equal(slices.Sorted(maps.Keys(got)), want) || got[".gitignore"] != "mine" || got["mrw"] != "binary" {
		t.Errorf("got %q", got)
	}
}

func TestAFileInTheWayIsNamedAndNothingChanges(t *testing.T) {
	for _, name := range []string{"go.mod", "go.sum", "main.go", "other.go", "vendor", Module, SourceFolder} {
		dir := t.TempDir()
		check(t, os.WriteFile(filepath.Join(dir, name), []byte("mine"), 0o600))
		if err := WriteModule(dir, smallSource); !errors.Is(err, fs.ErrExist) || !strings.Contains(err.Error(), filepath.Join(dir, name)) {
			t.Errorf("%s: %v", name, err)
		}
		if err := WriteModule(filepath.Join(dir, name), smallSource); !errors.Is(err, syscall.ENOTDIR) {
			t.Errorf("%s as the folder: %v", name, err)
		}
		if got := contents(t, dir); !maps.Equal(got, map[string]string{name: "mine"}) {
			t.Errorf("%s: left %q", name, got)
		}
	}
}

func TestAnUpgradeReplacesOnlyASourceThatWasRemoved(t *testing.T) {
	dir := t.TempDir()
	check(t, WriteModule(dir, smallSource))
	want := contents(t, dir)
	newer := maps.Clone(smallSource)
	newer["jobs/a.go"] = &fstest.MapFile{Data: []byte("newer")}
	if err := WriteSource(dir, newer); !errors.Is(err, fs.ErrExist) || !maps.Equal(contents(t, dir), want) {
		t.Fatalf("%v, and left %q", err, contents(t, dir))
	}
	check(t, os.RemoveAll(filepath.Join(dir, SourceFolder)))
	check(t, WriteSource(dir, newer))
	want[SourceFolder+"/jobs/a.go"] = "newer"
	if got := contents(t, dir); !maps.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestAFailedWriteLeavesNothing(t *testing.T) {
	parent := t.TempDir()
	for _, dir := range []string{parent, filepath.Join(parent, "new")} {
		err := writeAll(dir, fileSet{"a": nil, "b/" + strings.Repeat("x", 300): nil})
		if got := contents(t, parent); !errors.Is(err, syscall.ENAMETOOLONG) || len(got) > 0 {
			t.Errorf("%v, and left %q", err, got)
		}
	}
}

func TestAFileThatAppearsAfterTheCheckIsKept(t *testing.T) {
	dir := t.TempDir()
	check(t, os.WriteFile(filepath.Join(dir, "z"), []byte("mine"), 0o600))
	err := writeAll(dir, fileSet{"a": nil, "b/c": nil, "z": nil})
	if got := contents(t, dir); !errors.Is(err, fs.ErrExist) || !maps.Equal(got, map[string]string{"z": "mine"}) {
		t.Errorf("%v, and left %q", err, got)
	}
}
