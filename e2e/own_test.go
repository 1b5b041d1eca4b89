package e2e

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"testing"

	"mrw/wire"
)

// buildAsTheManualSays makes ./myjobs from a program, or else from the manual's. It returns the manual's commands that use it.
func (u *user) buildAsTheManualSays(program string) (commands string) {
	u.Helper()
	manual := string(must(os.ReadFile("../docs/writing-jobs.md")))
	blocks := regexp.MustCompile("(?s)```\\w+\n(.*?)```").FindAllStringSubmatch(manual, 3)
	u.write("main.go", cmp.Or(program, blocks[1][1]))
	u.write("go.sum", string(must(os.ReadFile("../go.sum"))))
	// This stands in for `mrw new`, whose copy of the source would be compiled again for each test.
	const module = `go mod init myjobs; go mod edit -require mrw@v0.0.0 -replace mrw="$MRW"; `
	_, requirements, _ := strings.Cut(string(must(os.ReadFile("../go.mod"))), "\nrequire")
	u.write("requirements", "require"+requirements)
	build := exec.Command("sh", "-ec", module+"cat requirements >>go.mod; go build")
	build.Dir, build.Env = u.dir, append(os.Environ(), "MRW="+must(filepath.Abs("..")), "GOPROXY=off", "GOWORK=off")
	u.compile(build)
	return blocks[2][1]
}

var compiling sync.Mutex

// compile runs one build at a time, so that a package which several need is compiled once.
func (u *user) compile(build *exec.Cmd) {
	u.Helper()
	compiling.Lock()
	defer compiling.Unlock()
	if output, err := build.CombinedOutput(); err != nil {
		u.Fatalf("%v: %s", err, output)
	}
}

func TestAVariableThatDiffersBetweenRunsIsNamed(t *testing.T) {
	u := newUser(t)
	u.buildAsTheManualSays(string(must(os.ReadFile("testdata/inconstant/main.go"))))
	u.program = u.path("myjobs")
	u.mentions(u.fails(1, "run", "clock", "out"), "the variable cutoff, which the function at main.go:")
	u.mentions(u.fails(1, "run", "helper", "out"), "the variable salt,")
	u.check(os.Remove(u.path("main.go"))) // as on a worker
	for job, want := range map[string]string{
		"clock":    "a variable of type time.Time, which the function at main.go:",
		"order":    "the variable names,",
		"receiver": "the receiver of the method main.filter.mapper",
	} {
		u.mentions(u.fails(1, "run", job, "out"), want, "differs between two runs", "d.Now()")
	}
	u.mrw("run", "constant", "out") // which would be refused if a failed job had left an output
	if got := u.output("out"); got != "digits,3\n" {
		t.Errorf("got %q", got)
	}
}

func TestTheManualsExampleRunsOnStockWorkers(t *testing.T) {
	u := newUser(t)
	commands := u.buildAsTheManualSays("")
	c := u.cluster(2)
	u.mentions(u.fails(2, "submit", "longwords", "books", "counts"), "unknown job")
	u.program = u.path("myjobs")
	u.write("books/a", "Elephant elephant zebra ant\n")
	for line := range strings.Lines(commands) {
		if args, isRun := strings.CutPrefix(line, "./myjobs "); isRun {
			u.mrw(strings.Fields(args)...)
		}
	}
	if got := u.output("counts"); got != "elephant\t2\n" {
		t.Errorf("got %q", got)
	}
	u.mentions(u.mrw("run", "longwords", "--help"), "--least LEAST", "leave out words of fewer bytes (default: 5)")
	u.mentions(u.mrw("list"), "Your jobs:\n  longwords")

	shipped := u.mrw("fs", "ls", "/.binaries", "--json")
	u.mrw("submit", "longwords", "books", "again", "--reducers", "4")
	for _, w := range c.Workers {
		if fetches := strings.Count(w.Log(), "fetching a job's binary"); fetches != 1 || u.mrw("fs", "ls", "/.binaries", "--json") != shipped {
			t.Errorf("%s fetched the binary %d times, or it was uploaded again", w.Name, fetches)
		}
	}
}

func TestWorkerKeepsToItsOwnBuildWhenTheFileIsReplaced(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("it needs /proc")
	}
	u := newUser(t)
	c := u.cluster(0)
	u.check(os.WriteFile(u.path("mrw"), must(os.ReadFile(u.program)), 0o700))
	var worker *command
	u.eventually("the copy starts", func() bool { // another test's fork may hold it open for a moment
		worker = u.prepare("join", string(c.Master.Address), "--listen", "127.0.0.1:0")
		worker.Path = u.path("mrw")
		return worker.Start() == nil
	})
	u.eventually("it has joined", func() bool { return strings.Contains(u.mrw("workers"), "alive") })
	u.write("newer", "#!/bin/sh\nexit 1\n")
	u.check(errors.Join(os.Chmod(u.path("newer"), 0o700), os.Rename(u.path("newer"), u.path("mrw"))))
	u.mrw("submit", "pi", "1", "1")
	u.check(worker.Process.Signal(os.Interrupt))
	u.await(worker, 0)
}

func TestOptionsOfJobsAsPeopleTypeThem(t *testing.T) {
	u := newUser(t)
	u.write("in", "b,10\na,9\nc,9\n")
	for i, options := range [][]string{{"-t,", "-k2,2nr", "-k1r"}, {"-t", ",", "-nrk", "2"}, {"--key=2n", "-k", "1", "--field-separator", ",", "-r", "-k2"}} {
		out := string(rune('x' + i))
		u.mrw(append(append([]string{"run"}, options...), "sort", "in", out)...)
		if got, want := u.output(out), []string{"b,10\nc,9\na,9\n", "b,10\nc,9\na,9\n", "c,9\na,9\nb,10\n"}[i]; got != want {
			t.Errorf("%q: got %q", options, got)
		}
	}
	u.mentions(u.fails(2, "run", "sort", "in", "o", "-k0"), "--key cannot be")
	u.mentions(u.fails(2, "run", "wordcount", "in", "o", "-n"), "unknown option")
	u.mentions(u.fails(2, "run", "kmeans", "in", "o"), "--k is needed")
}

func TestSideFilesAndBadRecordsOnACluster(t *testing.T) {
	u := newUser(t)
	c := u.cluster(2)
	u.write("spent", "tea 2\nbus 3\ntea lots\n"+strings.Repeat("tea 0.5\n", 10))
	u.write("kinds", "tea Food\n")
	command := []string{"submit", "expenses", "spent", "out", "--categories", "kinds", "--split-size", "20"}
	u.mentions(u.fails(1, command...), u.path("spent")+", line 3", `"tea lots"`, "--skip-bad")
	counters := u.job(append(command, "--skip-bad", "1")...).Counters
	if u.output("out") != "Food\t7\nOther\t3\n" || counters[wire.SkippedRecords] != 1 || counters[wire.MapInputRecords] != 13 {
		t.Errorf("output %q, counters %v", u.output("out"), counters)
	}
	u.mentions(u.read("out/_skipped-m-00000"), u.path("spent")+"\t12\t", "tea lots")
	u.mrw(append(command, "--skip-bad", "1", "--overwrite")...)
	for _, w := range c.Workers {
		u.eventually("the side files are gone", func() bool { return tree(filepath.Join(w.Dir, "map-outputs")) == "" })
	}
}

func TestKilledTaskSeesItsContextEnd(t *testing.T) {
	u := newUser(t)
	u.write("in", "watch "+u.path("note"))
	job := u.start("run", "obey", "in", "out")
	u.eventually("it watches", func() bool { return u.read("note") == "watching" })
	u.check(job.Process.Signal(os.Interrupt))
	u.await(job, 1)
	if u.read("note") != "cancelled" {
		t.Errorf("the note says %q", u.read("note"))
	}
}
