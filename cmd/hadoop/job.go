package hadoop

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"mrw/client"
	"mrw/jobs/streaming"
	"mrw/wire"
)

func jobName(id wire.JobID) string { return "job_" + streaming.Serial(id) }

// info writes a line as log4j does.
func (s *shell) info(format string, args ...any) {
	fmt.Fprintf(os.Stderr, "%s INFO mapreduce.Job: %s\n", time.Now().Format("2006-01-02 15:04:05,000"), s.Printable(fmt.Sprintf(format, args...)))
}

func completion(status wire.JobStatus) (maps, reduces float64) {
	if len(status.Steps) == 0 {
		return 0, 0
	}
	step := status.Steps[len(status.Steps)-1]
	return step.Maps.Fraction, step.Reduces.Fraction
}

// follow reports on a job until it ends. As in Hadoop, an interrupt leaves the job running, unless wait kills it.
func (s *shell) follow(job *client.Job, output string, wait func(context.Context) (client.Status, error)) error {
	var shown string
	job.OnStatus = func(status wire.JobStatus) {
		maps, reduces := completion(status)
		line := fmt.Sprintf(" map %d%% reduce %d%%", int(100*maps), int(100*reduces))
		if status.WaitingFor != "" {
			line = "Waiting for " + status.WaitingFor
		}
		if line != shown {
			shown = line
			s.info("%s", line)
		}
	}
	status, err := wait(s.ctx)
	switch {
	case s.ctx.Err() != nil && status.State == wire.Killed:
		return exit{interrupted, err}
	case s.ctx.Err() != nil && !status.State.Ended():
		return exit{interrupted, fmt.Errorf("%w; the job runs on until `hadoop job -kill %s`", context.Cause(s.ctx), jobName(job.ID))}
	case !status.State.Ended():
		return exit{otherIO, err}
	case status.State != wire.Succeeded:
		s.reportFailure(status)
		return exit{status: failed}
	}
	s.info("Job %s completed successfully", jobName(job.ID))
	s.info("Counters: %d", len(status.Counters))
	s.printCounters(os.Stderr, status.Counters)
	if output != "" {
		s.info("Output directory: %s", output)
	}
	for line := range strings.Lines(strings.Join(status.Printed, "")) {
		fmt.Println(s.Printable(strings.TrimSuffix(line, "\n")))
	}
	return nil
}

var failedTask = regexp.MustCompile(`^(m|r)(?:ap|educe) (\d+)`)

// reportFailure puts the cause under a "Task Id" line, where mrjob looks for it.
func (s *shell) reportFailure(status wire.JobStatus) {
	if failure := status.Failure; failure != nil {
		kind, index := "m", "0"
		if m := failedTask.FindStringSubmatch(failure.Message); m != nil {
			kind, index = m[1], m[2]
		}
		s.info("Task Id : attempt_%s_%s_%06s_0, Status : FAILED", streaming.Serial(status.ID), kind, index)
		for line := range strings.Lines("Error: " + failure.Message + "\n" + failure.Detail) {
			fmt.Fprintln(os.Stderr, s.Printable(strings.TrimSuffix(line, "\n")))
		}
	}
	s.info("Job %s failed with state %s", jobName(status.ID), state(status))
}

func state(status wire.JobStatus) string {
	if !status.State.Ended() {
		return "RUNNING"
	}
	return strings.ToUpper(string(status.State))
}

func (s *shell) job(args []string) error {
	all, err := s.client.Jobs(s.ctx)
	if err != nil {
		return err
	}
	if command := strings.Join(args, " "); command == "-list" || command == "-list all" {
		all = slices.DeleteFunc(all, func(job wire.JobStatus) bool { return job.State.Ended() && command == "-list" })
		const row = "%23v\t%20v\t%10v\t%14v\n"
		fmt.Printf("Total jobs:%d\n"+row, len(all), "JobId", "JobName", "State", "StartTime")
		for _, job := range all {
			fmt.Printf(row, jobName(job.ID), s.Printable(job.Name), state(job), job.Submitted.UnixMilli())
		}
		return nil
	} else if len(args) != 2 || args[0] != "-status" && args[0] != "-kill" {
		return usagef("job takes -list [all], -status JOB or -kill JOB%s", jobAdvice.on(append(args, "")[0]))
	}
	i := slices.IndexFunc(all, func(job wire.JobStatus) bool { return jobName(job.ID) == args[1] || string(job.ID) == args[1] })
	if i < 0 {
		return exit{misused, fmt.Errorf("could not find job %s", args[1])}
	} else if args[0] == "-kill" {
		return s.kill(s.client.Job(all[i].ID))
	}
	status, err := s.client.Job(all[i].ID).Status(s.ctx)
	if err != nil {
		return err
	}
	maps, reduces := completion(status)
	fmt.Printf("\nJob: %s\nmap() completion: %.2f\nreduce() completion: %.2f\nJob state: %s\nCounters: %d\n",
		jobName(status.ID), maps, reduces, state(status), len(status.Counters))
	s.printCounters(os.Stdout, status.Counters)
	return nil
}

func (s *shell) kill(job *client.Job) error {
	if err := job.Kill(s.ctx); errors.Is(err, client.ErrTooLate) {
		status, _ := job.Wait(s.ctx) // Kill has seen it end
		return exit{misused, fmt.Errorf("could not kill the job %s, as it has already %s", jobName(job.ID), status.State)}
	} else if err != nil {
		return err
	}
	fmt.Println("Killed job", jobName(job.ID))
	return nil
}
