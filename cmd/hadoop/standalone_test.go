package hadoop

import (
	"path/filepath"
	"strings"
	"testing"

	"mrw/client"
)

func TestCommandsAboutTheClusterSayWhyTheyCannotConnect(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("MRW_MASTER", "")
	t.Setenv("HADOOP_USER_NAME", "someone")
	missing := filepath.Join(t.TempDir(), "token")
	for want, config := range map[string]client.Config{
		missing:     {Masters: []string{"127.0.0.1:1"}, TokenFile: missing},
		"no master": {},
	} {
		host := Host{Connect: func() (*client.Client, error) { return client.Connect(config) }}
		s := &shell{Host: host, ctx: t.Context(), configuration: newConfiguration()}
		err := s.run(withMaster((*shell).fsck), nil)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), standaloneRemedy) {
			t.Errorf("got %v, and want an error with %q that does not offer standalone mode", err, want)
		}
	}
}
