package mrw

import (
	"io/fs"
	"os/exec"
	"strings"
	"testing"
)

func TestSourceHasEveryFileThatAUsersBuildCanNeed(t *testing.T) {
	format := `{{if and .Module .Module.Main}}`
	for _, files := range []string{"GoFiles", "CgoFiles", "SFiles", "HFiles", "EmbedFiles", "IgnoredGoFiles", "IgnoredOtherFiles"} {
		format += `{{range .` + files + `}}{{$.ImportPath}}/{{.}} {{end}}`
	}
	listed, err := exec.Command("go", "list", "-deps", "-f", format+"{{end}}", "./cmd", "./client/...", "./jobs/...").Output()
	if err != nil {
		t.Fatal(err)
	}
	files := strings.Fields(string(listed))
	if len(files) < 100 {
		t.Fatalf("go list found only %q", files)
	}
	for _, name := range files {
		if _, err := fs.Stat(Source, strings.TrimPrefix(name, "mrw/")); err != nil && !strings.HasSuffix(name, "_test.go") {
			t.Errorf("source.go needs a pattern for %s", name)
		}
	}
}
