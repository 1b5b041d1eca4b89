package client

import (
	"slices"
	"sync"
	"sync/atomic"

	"mrw/jobs"
	"mrw/jobs/catalog"
	"mrw/jobs/distcp"
	"mrw/jobs/engine"
	"mrw/jobs/exec"
	"mrw/jobs/streaming"
	"mrw/worker/task"
)

// servedJobs are the jobs whose tasks this executable runs, its own first. It is nil until
// ServeTasks has returned. Until then no worker may start the executable, which would run its main.
var servedJobs atomic.Pointer[[]*engine.Job]

// ServeTasks must come first in the main of a program that submits jobs of its own or starts
// a private cluster, because workers start the same executable to run tasks. In such a
// process it runs the tasks and never returns. In any other it returns at once.
//
// A job of the program's own hides a compiled-in one of the same name. It panics if two of its own share a name.
func ServeTasks(own ...*jobs.Job) {
	var all []*engine.Job
	for _, job := range own {
		if jobNamed(all, job.Engine().Name) != nil {
			panic("two jobs are called " + job.Engine().Name)
		}
		all = append(all, job.Engine())
	}
	for _, job := range compiledInJobs() {
		if jobNamed(all, job.Name) == nil {
			all = append(all, job)
		}
	}
	task.ServeIfTaskProcess(all)
	servedJobs.Store(&all)
}

var compiledInJobs = sync.OnceValue(func() []*engine.Job {
	all := []*engine.Job{&streaming.Job, &exec.Job, &distcp.Job}
	for _, job := range slices.Concat(catalog.Tools(), catalog.Examples()) {
		all = append(all, job.Engine())
	}
	for _, job := range all {
		job.CompiledIn = true
	}
	return all
})

func jobNamed(all []*engine.Job, name string) *engine.Job {
	if i := slices.IndexFunc(all, func(job *engine.Job) bool { return job.Name == name }); i >= 0 {
		return all[i]
	}
	return nil
}

// definition returns the job that a request names or gives.
func (r Request) definition() (*engine.Job, error) {
	known := compiledInJobs()
	if served := servedJobs.Load(); served != nil {
		known = *served
	}
	switch named := jobNamed(known, r.Job); {
	case r.Own == nil && named == nil:
		return nil, usagef("unknown job %q: it is not compiled in, and was not passed to client.ServeTasks", r.Job)
	case r.Own == nil:
		return named, nil
	case r.Job != "":
		return nil, usagef("a request sets either Job or Own, not both")
	case !slices.Contains(known, r.Own.Engine()):
		return nil, usagef("workers could not run the job %s: pass it to client.ServeTasks, first in main", r.Own.Engine().Name)
	}
	return r.Own.Engine(), nil
}
