package hadoop

import (
	"context"
	"errors"
	"fmt"

	"mrw/client"
	"mrw/jobs/streaming"
)

// The exit statuses of Hadoop Streaming.
const (
	failed       = 1
	notFound     = 2
	outputExists = 4
	otherIO      = 5
	interrupted  = 6
)

func (s *shell) submit(request client.Request, output string, background bool) error {
	if path, err := s.stored(output); err == nil && !request.Options.Overwrite {
		if _, err := s.files.Stat(s.ctx, path); err == nil {
			return exit{outputExists, fmt.Errorf("the output directory %s already exists", output)}
		}
	}
	var job *client.Job
	var endedHere bool
	var result error
	err := s.WithPrepared(s.ctx, request, func(prepared *client.Prepared) (err error) {
		if s.runsHere(prepared) { // the job's cluster ends with this command, so there is no background
			return s.WithPrivate(s.ctx, prepared.Options(), func(ctx context.Context, private *client.Client) (err error) {
				if job, err = private.SubmitPrepared(ctx, prepared); err == nil {
					s.info("Running job: %s", jobName(job.ID))
					endedHere, result = true, s.follow(job, output, func(context.Context) (client.Status, error) { return job.WaitOrKill(ctx) })
				}
				return err
			})
		} else if s.noCluster != nil {
			return s.noCluster
		}
		job, err = s.client.SubmitPrepared(s.ctx, prepared)
		return err
	})
	switch {
	case endedHere:
		return result
	case s.noCluster != nil && errors.Is(err, s.noCluster):
		return exit{failed, err}
	case s.ctx.Err() != nil && err != nil:
		return exit{interrupted, err}
	case errors.Is(err, client.ErrNotFound):
		return exit{notFound, err}
	case errors.Is(err, client.ErrUnavailable):
		return exit{otherIO, s.withRemedy(err)}
	case err != nil:
		return exit{failed, err}
	}
	s.info("Submitted application application_%s", streaming.Serial(job.ID))
	s.info("Running job: %s", jobName(job.ID))
	if background {
		return nil
	}
	return s.follow(job, output, job.Wait)
}
