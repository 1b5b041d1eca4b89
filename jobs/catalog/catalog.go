// Package catalog lists the jobs that are compiled into mrw.
package catalog

import (
	"mrw/jobs"
	"mrw/jobs/tera"
	"mrw/jobs/text"
)

// All returns the jobs in the order in which `mrw list` shows them.
func All() []*jobs.Job {
	return []*jobs.Job{text.WordCount, text.Grep, text.Sort, tera.Gen, tera.Sort, tera.Validate}
}
