package temporary

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"time"

	"mrw/client/hosts"
	"mrw/client/internal/remote"
	"mrw/wire"
	"mrw/worker"
)

// UnderSlurm starts a worker on each node of the allocation that this process runs in, and a
// master on the first. Each node has a job step of its own, so the job outlasts the loss of another.
func UnderSlurm(ctx context.Context, config Config) (*Cluster, error) {
	list := os.Getenv("SLURM_JOB_NODELIST")
	if os.Getenv("SLURM_JOB_ID") == "" || list == "" {
		return nil, wire.Errorf(wire.ErrInvalid, "--slurm needs an allocation, and there is none: run this command from an sbatch script, or under salloc")
	}
	if tasks, _ := strconv.Atoi(os.Getenv("SLURM_STEP_NUM_TASKS")); tasks > 1 {
		return nil, wire.Errorf(wire.ErrInvalid, "srun has started %d copies of this command: run it once, without srun, and it uses every node", tasks)
	}
	names, err := expandNodeList(ctx, list)
	if err != nil {
		return nil, err
	}
	allocations, err := readAllocations(os.Getenv, len(names))
	if err != nil {
		return nil, err
	}
	var machines []*machine
	for i, name := range names {
		budget := allocations[i].budget(config.Budget)
		machines = append(machines, &machine{Host: hosts.Host{Name: name, Slots: budget.Slots, Memory: budget.Memory}, command: srun(name, allocations[i].cpus)})
	}
	return start(ctx, machines, config)
}

func expandNodeList(ctx context.Context, list string) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	output, err := exec.CommandContext(ctx, "scontrol", "show", "hostnames", list).Output()
	if failure, ok := errors.AsType[*exec.ExitError](err); ok && len(failure.Stderr) > 0 {
		err = errors.New(remote.Tail(string(failure.Stderr), 2))
	}
	if err != nil {
		return nil, fmt.Errorf("cannot list the nodes %s: %w", list, err)
	}
	return strings.Fields(string(output)), nil
}

// srun runs the script as one task that has all of a node's allocated CPUs. It takes many options
// from the environment, where sbatch has put a layout of tasks that is not this step's.
func srun(node string, cpus int) *exec.Cmd {
	command := exec.Command("srun", "--nodes=1", "--ntasks=1", "--nodelist="+node, fmt.Sprint("--cpus-per-task=", cpus),
		"--overlap", "--cpu-bind=none", "--mpi=none", "--export=ALL", "--job-name=mrw", "--quiet", "/bin/sh", "-c", script)
	command.Env = remote.Environ("SLURM_NTASKS", "SLURM_NPROCS", "SLURM_NTASKS_PER_NODE", "SLURM_NTASKS_PER_SOCKET", "SLURM_NTASKS_PER_CORE",
		"SLURM_NTASKS_PER_GPU", "SLURM_CPUS_PER_TASK", "SRUN_CPUS_PER_TASK", "SLURM_TRES_PER_TASK", "SLURM_DISTRIBUTION",
		"SLURM_STDINMODE", "SLURM_STDOUTMODE", "SLURM_STDERRMODE")
	return command
}

// nodeAllocation is the CPUs and the memory that Slurm has allocated on one node.
type nodeAllocation struct {
	cpus   int
	memory int64 // zero if it is not limited
}

var cpuGroup = regexp.MustCompile(`^([1-9][0-9]{0,5})(?:\(x([0-9]{1,6})\))?$`)

// readAllocations reads the CPUs, which are listed as in "16(x3),8", and the memory, which is in MiB.
func readAllocations(getenv func(string) string, nodes int) (allocations []nodeAllocation, _ error) {
	perNode, _ := strconv.ParseInt(getenv("SLURM_MEM_PER_NODE"), 10, 64)
	perCPU, _ := strconv.ParseInt(getenv("SLURM_MEM_PER_CPU"), 10, 64)
	list := getenv("SLURM_JOB_CPUS_PER_NODE")
	for group := range strings.SplitSeq(list, ",") {
		match := cpuGroup.FindStringSubmatch(group)
		if match == nil {
			return nil, fmt.Errorf("SLURM_JOB_CPUS_PER_NODE is %q, which is not a list of CPUs", list)
		}
		cpus, _ := strconv.Atoi(match[1])
		repeats, _ := strconv.Atoi(cmp.Or(match[2], "1"))
		for range repeats {
			allocations = append(allocations, nodeAllocation{cpus, cmp.Or(perNode, perCPU*int64(cpus)) << 20})
		}
	}
	if len(allocations) != nodes {
		return nil, fmt.Errorf("SLURM_JOB_CPUS_PER_NODE is %q, and the allocation has %d nodes", list, nodes)
	}
	return allocations, nil
}

// budget takes as much as a worker would of a whole machine: half of the memory, and a slot for each CPU that has enough of it.
func (a nodeAllocation) budget(asked worker.Budget) worker.Budget {
	memory, slots := cmp.Or(asked.Memory, a.memory/2), int64(a.cpus)
	if memory > 0 {
		slots = max(min(slots, memory/worker.MinTaskMemory), 1)
	}
	return worker.Budget{Slots: cmp.Or(asked.Slots, int(slots)), Memory: memory}
}
