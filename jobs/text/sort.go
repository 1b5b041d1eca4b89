package text

import "mrw/jobs"

// Sort writes the lines of its input in byte order, across all parts.
var Sort = jobs.New("sort", "sort lines in byte order", func(d *jobs.Driver, args jobs.InOut) error {
	lines := jobs.Map(jobs.Lines(args.In...), func(_ *jobs.Task, line string, emit jobs.Emit[string, jobs.None]) error {
		emit(line, jobs.None{})
		return nil
	})
	return lines.TotalOrder().Sort().Write(d, args.Out, jobs.Text)
})
