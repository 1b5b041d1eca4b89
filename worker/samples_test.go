package worker

import (
	"maps"
	"testing"

	"mrw/internal/nodedir"
)

// The sample has the files of one of a worker's two folders, and its worker.json has been given every optional field.
func TestVersion1FilesAreRead(t *testing.T) {
	folder := &nodedir.Dir{Path: "testdata/v1"}
	if mounts := readMounts(folder); !maps.Equal(mounts, map[string]string{"/mnt/b/mrw": "/mnt/b"}) {
		t.Errorf("mounts %v", mounts)
	}
	want := identity{Version: 1, ID: "v3gqyfku7s3p", Cluster: "zflobhuwsn6f", Generation: 1798737781126, Former: "c7lxy7cv7yd2"}
	if self, err := readIdentity(folder); err != nil || self != want {
		t.Errorf("identity %+v, %v", self, err)
	}
}
