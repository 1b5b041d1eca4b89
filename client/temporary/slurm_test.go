package temporary

import (
	"fmt"
	"strings"
	"testing"

	"mrw/worker"
)

func TestWorkersAreSizedToWhatWasGranted(t *testing.T) {
	for _, c := range []struct {
		cpus, perNode, perCPU string
		asked                 worker.Budget
		want                  string // each of three nodes' slots and MiB
	}{
		{cpus: "16(x2),4", perCPU: "1000", want: "16:8000 16:8000 4:2000 "},
		{cpus: "2,8,1", perNode: "512", want: "2:256 4:256 1:256 "},
		{cpus: "8(x3)", perNode: "0", want: "8:0 8:0 8:0 "},
		{cpus: "8(x3)", perNode: "4096", asked: worker.Budget{Slots: 3, Memory: 3 << 30}, want: "3:3072 3:3072 3:3072 "},
		{cpus: "8(x2)"}, {cpus: "8(x3"}, {cpus: ""},
	} {
		env := map[string]string{"SLURM_JOB_CPUS_PER_NODE": c.cpus, "SLURM_MEM_PER_NODE": c.perNode, "SLURM_MEM_PER_CPU": c.perCPU}
		allocations, err := readAllocations(func(name string) string { return env[name] }, 3)
		got := ""
		for _, g := range allocations {
			got += fmt.Sprintf("%d:%d ", g.budget(c.asked).Slots, g.budget(c.asked).Memory>>20)
		}
		if got != c.want || (err != nil) != (c.want == "") {
			t.Errorf("%+v: got %q, %v", c, got, err)
		}
	}
}

func TestScriptPassesThroughAnyLoginShell(t *testing.T) {
	if strings.ContainsAny(script, "'!\\\n") {
		t.Errorf("csh or fish would change this in single quotes: %s", script)
	}
}
