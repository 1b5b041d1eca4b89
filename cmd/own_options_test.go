package cmd

import (
	"slices"
	"strings"
	"testing"

	"github.com/urfave/cli/v2"

	"mrw/jobs/engine"
)

func TestAJobMayHaveAnyOptionThatWasFreeInTheFirstRelease(t *testing.T) {
	reserved := strings.Fields(`reducers split-size overwrite timeout task-timeout shuffle-compression merge-fan-in compress skip-bad no-backups
		task-rate task-memory replicas queue priority report profile json workers dir slots memory web master token-file detach binary help h`)
	jobCommands := func(job *engine.Job) []*cli.Command {
		all := knownJobs(section{"Your jobs", []*engine.Job{job}})
		return slices.Concat(runCommand(all).Subcommands, submitCommand(all, submit).Subcommands)
	}
	checked := 0
	for i, command := range jobCommands(&engine.Job{Name: "plain"}) {
		for _, common := range command.Flags {
			for _, name := range slices.DeleteFunc(common.Names(), func(name string) bool { return slices.Contains(reserved, name) }) {
				flags := jobCommands(&engine.Job{Name: "own", Params: []engine.Param{{Flags: []string{name}}}})[i].Flags
				flags = slices.DeleteFunc(flags, func(flag cli.Flag) bool { return !slices.Contains(flag.Names(), name) })
				if _, isOwn := flags[0].(jobFlag); len(flags) != 1 || !isOwn {
					t.Errorf("--%s is not the job's alone", name)
				}
				checked++
			}
		}
	}
	if checked == 0 {
		t.Error("no common option was found")
	}
}
