package deploy

import (
	"reflect"
	"testing"

	"mrw/client/hosts"
	"mrw/internal/nodedir"
)

// The sample is from a run of `mrw up`, with "systemd" then set to true so that no field is zero.
func TestAVersion1LaunchIsRead(t *testing.T) {
	want := launch{
		Version: 1, Binary: "/home/lab/.mrw/bin/0fb64ed724f05f2c/mrw", Protocol: 6,
		Options: []string{
			"--dir=/home/lab/a", "--dir=/home/lab/b", "--token-file=/home/lab/.mrw/hosts/node1/token",
			"--pid-file=/home/lab/.mrw/hosts/node1/worker.pid", "--listen=127.0.0.1:7071", "--name=node1", "--rack=r1", "--slots=2",
		},
		Name: "node1", Dirs: []string{"/home/lab/a", "/home/lab/b"}, TokenSum: "3f5d6ca063de8d34", Systemd: true,
	}
	got, err := agent{folder: &nodedir.Dir{Path: "testdata/v1"}}.node(hosts.Worker).lastLaunch()
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("launch %+v, %v", got, err)
	}
}
