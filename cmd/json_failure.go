package cmd

import (
	"errors"
	"slices"

	"mrw/wire"
)

// jsonOutput is what the command has done so far that bears on its JSON.
var jsonOutput struct{ printed, hasJob bool }

// failureResult has those fields of a [wire.JobStatus] that a command can give without a job's status.
type failureResult struct {
	State   wire.JobState `json:"state,omitempty"` // only if it is certain that no job runs
	Failure wire.Failure  `json:"failure"`
}

// printFailureAsJSON prints the one object that --json promises, if a command about a job has failed before printing it.
// It looks at the arguments itself, since they may be what is wrong.
func printFailureAsJSON(args []string, err error) {
	if end := slices.Index(args, "--"); end >= 0 {
		args = args[:end]
	}
	asked := slices.ContainsFunc(args, func(arg string) bool { return arg == "--json" || arg == "-json" || arg == "--json=true" })
	if err == nil || !asked || jsonOutput.printed || !slices.Contains([]string{"run", "submit", "wait", "status"}, args[0]) {
		return
	}
	result := failureResult{Failure: wire.Failure{Blame: wire.BlameRequest, Message: err.Error()}}
	if errors.Is(err, wire.ErrUnavailable) {
		result.Failure.Blame = wire.BlameNobody
	}
	if (args[0] == "run" || args[0] == "submit") && !jsonOutput.hasJob {
		result.State = wire.Failed
	}
	_ = printJSON(result) // the first error says more
}
