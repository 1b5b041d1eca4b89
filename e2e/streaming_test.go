package e2e

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"mrw/wire"
)

const (
	splitWords = `awk '{ for (i = 1; i <= NF; i++) print $i "\t1" }'`
	sumCounts  = `awk -F'\t' '$1 != key { if (NR > 1) print key "\t" n; key = $1; n = 0 } { n += $2 } END { print key "\t" n }'`
)

func streamingArgs(output string, args ...string) []string {
	return append([]string{"run", "streaming", "-input", "in", "-output", output}, args...)
}

func TestStreamingCountsWordsAsTheCompiledJobDoes(t *testing.T) {
	u := newUser(t)
	var text strings.Builder
	for i := range 60_000 {
		fmt.Fprintf(&text, "w%d é%d\r\n", i%977, i%13)
	}
	u.write("in", text.String())
	u.mrw("run", "wordcount", "in", "want", "--reducers", "3")
	status := u.job(streamingArgs("out", "-Dmapred.reduce.tasks=3", "-mapper", splitWords, "-combiner", sumCounts, "-reducer", sumCounts, "--memory", "64MiB")...)
	if !slices.Equal(u.parts("out"), u.parts("want")) || u.read("out/part-00002") == "" {
		t.Errorf("the output is %s", tree(u.path("out")))
	}
	if c := status.Counters; c[wire.MapOutputRecords] != 120_000 || c[wire.ShuffleBytes] > 120_000 {
		t.Errorf("the combiner did nothing: %v", c)
	}
}

func TestStreamingKeepsHadoopsContract(t *testing.T) {
	u := newUser(t)
	u.write("in", "b.10.x\na.9.y\nb.9.z\n")
	for i, c := range []struct {
		args []string
		want string
	}{
		{nil, "a.9.y\t\nb.10.x\t\nb.9.z\t\n"},
		{[]string{"-reducer", "NONE", "-mapper", `printf 'k\tv\rc\r\nlast'`}, "k\tv\nc\t\nlast\t\n"},
		{[]string{"-inputformat", "org.apache.hadoop.mapred.lib.NLineInputFormat", "-numReduceTasks", "0", "-mapper", "head -n 1"}, "0\tb.10.x\n7\ta.9.y\n13\tb.9.z\n"},
		{[]string{"-numReduceTasks", "9", "-mapper", "echo k", "-reducer", "wc -l", "-D", "mapred.textoutputformat.separator="}, "1\n"},
		{[]string{"-reducer", "aggregate", "-mapper", `awk -F. '{ print "LongValueSum:" $1 "\t" $2 }'`}, "a\t9\nb\t19\n"},
		{[]string{
			"-D", "stream.map.output.field.separator=.", "-D", "stream.num.map.output.key.fields=2", "-D", "map.output.key.field.separator=.",
			"-D", "mapred.output.key.comparator.class=org.apache.hadoop.mapred.lib.KeyFieldBasedComparator", "-D", "mapred.text.key.comparator.options=-k2,2n",
			"-D", "mapred.text.key.partitioner.options=-k1,1", "-partitioner", "org.apache.hadoop.mapred.lib.KeyFieldBasedPartitioner",
			"-D", "mapreduce.map.memory.mb=9000", "-numReduceTasks", "2", "-combiner", "tr '\t' .", "-reducer", "cat",
		}, "b.9\tz\nb.10\tx\na.9\ty\n"},
	} {
		output := fmt.Sprint("out", i)
		u.mrw(streamingArgs(output, c.args...)...)
		if u.output(output) != c.want {
			t.Errorf("%q wrote %q, want %q", c.args, u.output(output), c.want)
		}
	}
}

type member struct{ name, content, link string }

func tarball(members ...member) string {
	var archive bytes.Buffer
	compressed := gzip.NewWriter(&archive)
	w := tar.NewWriter(compressed)
	for _, m := range members {
		header := &tar.Header{Name: m.name, Size: int64(len(m.content)), Linkname: m.link}
		if m.link != "" {
			header.Typeflag = tar.TypeSymlink
		}
		must(0, w.WriteHeader(header))
		must(io.WriteString(w, m.content))
	}
	must(0, w.Close())
	must(0, compressed.Close())
	return archive.String()
}

func zipped(m member) string {
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	must(io.WriteString(must(w.Create(m.name)), m.content))
	must(0, w.Close())
	return archive.String()
}

func TestStreamingShipsFilesAndTellsEachItsInput(t *testing.T) {
	u := newUser(t)
	u.cluster(2)
	u.write("in/one", "1\n")
	u.write("in/two", "2\n")
	u.write("_side", "side")
	u.write("data.tgz", tarball(member{name: "./a/b", content: "tar"}, member{name: "c", link: "a/b"}))
	u.write("data.zip", zipped(member{name: "d/e", content: "zip"}))
	u.write("map.sh", `read n; echo "reporter:counter:my.group,lines,$n" >&2; echo reporter:status:fine >&2
echo "${map_input_file##*/} $n $(cat renamed unpacked/c data.zip/d/e) $SPACED $my_own $mapreduce_task_ismap $MRW_TOKEN"`)
	status := u.job("submit", "streaming", "-files", "map.sh,_side#renamed", "-archives", "data.tgz#unpacked,data.zip", "-D", "my.own=x=y",
		"-D", "mapreduce.output.fileoutputformat.compress=true", "-D", "mapred.output.compression.codec=org.apache.hadoop.io.compress.GzipCodec",
		"-cmdenv", "SPACED=a b", "-input", "in/one,in/two", "-output", "out", "-mapper", "map.sh")
	got := must(io.ReadAll(must(gzip.NewReader(strings.NewReader(u.read("out/part-00000.gz"))))))
	if string(got) != "one 1 sidetarzip a b x=y true \t\ntwo 2 sidetarzip a b x=y true \t\n" || status.Counters["my%2Egroup.lines"] != 3 {
		t.Errorf("got %q and %v", got, status.Counters)
	}
}

func TestStreamingNamesTheCause(t *testing.T) {
	u := newUser(t)
	u.write("in", "line\n")
	u.write("crlf.sh", "#!/bin/sh\r\ncat\r\n")
	u.write("lost.py", "#!/usr/bin/env no-such-python\n")
	u.write("up.zip", zipped(member{name: "../escaped", content: "x"}))
	u.write("link.tgz", tarball(member{name: "out", link: u.dir}, member{name: "out/escaped", content: "x"}))
	for _, c := range []struct {
		status     int
		args, want []string
	}{
		{2, []string{"-mapper", "com.example.Mapper"}, []string{"com.example.Mapper is a Java class"}},
		{2, []string{"--skip-bad", "1"}, []string{"does not take --skip-bad"}},
		{2, []string{"-mapper", ""}, []string{"-mapper is empty"}},
		{1, []string{"-mapper", "timeout 600 cat /dev/zero", "--memory", "64MiB"}, []string{"longer than the record limit"}},
		{2, []string{"-io", "typedbytes"}, []string{"typedbytes is not supported"}},
		{2, []string{"-outputformat", "org.apache.hadoop.mapred.MapFileOutputFormat"}, []string{"MapFileOutputFormat is not supported"}},
		{2, []string{"-D", "textinputformat.record.delimiter="}, []string{"textinputformat.record.delimiter cannot be empty"}},
		{2, []string{"-files", "in#../in"}, []string{`"../in"`}},
		{1, []string{"-mapper", `sh -c 'echo Traceback: oops >&2; exit 3'`}, []string{"Traceback: oops", "exit status 3", u.path("in") + ":", "on worker"}},
		{1, []string{"-reducer", `sh -c 'kill -9 $$'`, "-D", "stream.non.zero.exit.is.failure=false"}, []string{"the reducer", "killed"}},
		{1, []string{"-file", "crlf.sh", "-mapper", "crlf.sh"}, []string{"CRLF"}},
		{1, []string{"-file", "lost.py", "-mapper", "./lost.py"}, []string{"interpreter, no-such-python"}},
		{1, []string{"-archives", "up.zip"}, []string{"up.zip", "outside"}},
		{1, []string{"-archives", "link.tgz"}, []string{"link.tgz", "escapes"}},
	} {
		u.mentions(u.fails(c.status, streamingArgs("out", c.args...)...), c.want...)
	}
	if listing := tree(u.dir) + tree(u.tmp); strings.Contains(listing, "escaped") || strings.Contains(listing, "/out") {
		t.Errorf("left behind: %s", listing)
	}
}

func TestACommandThatFailsGetsAHint(t *testing.T) {
	u := newUser(t)
	u.write("in", "a|b\n")
	u.write("bare.py", "for line in open(0):\n    print(line)\n")
	u.write("foreign", "\x7fELF\x02\x01\x01\x00(")
	u.write("bin/fail.sh", "#!/bin/sh\nexit 1\n")
	for _, c := range []struct{ args, want []string }{
		{[]string{"-file", "bare.py", "-mapper", "bare.py"}, []string{"bare.py does not start with a #! line"}},
		{[]string{"-file", "foreign", "-reducer", "foreign"}, []string{"nor a program for this worker"}},
		{[]string{"-mapper", "sort x >y"}, []string{"the mapper", "`>`", "sh -c 'sort x >y'"}},
		{[]string{"-combiner", "LC_ALL=C sort"}, []string{"the combiner", "sh -c 'LC_ALL=C sort'"}},
		{[]string{"-file", "bin/fail.sh", "-reducer", "bin/fail.sh 2>log"}, []string{"the reducer", "sh -c './fail.sh 2>log'"}},
	} {
		u.mentions(u.fails(1, streamingArgs("out", c.args...)...), c.want...)
	}
	for _, pipeline := range []string{"true | sort", "grep -v x|sort"} {
		u.mentions(u.fails(2, streamingArgs("out", "-mapper", pipeline)...), "looks like two commands", "sh -c '"+pipeline+"'")
	}
	if complaint := u.fails(1, streamingArgs("out", "-file", "bin/fail.sh", "-mapper", "fail.sh '|'")...); strings.Contains(complaint, "sh -c") || strings.Contains(complaint, "#!") {
		t.Errorf("a needless hint: %s", complaint)
	}
	u.write("bare.sh", "cat\n")
	u.mrw(streamingArgs("out", "-file", "bare.sh", "-mapper", "tr | ,", "-reducer", "bare.sh")...)
	if got := u.output("out"); got != "a,b\t\n" {
		t.Errorf("got %q", got)
	}
}

func TestOutputOfAScriptsChildrenIsNeverLost(t *testing.T) {
	u := newUser(t)
	u.write("in", "a line\n")
	run := func(output, script string) []string {
		u.write("map.sh", script)
		return []string{"run", "streaming", "-input", "in", "-output", output, "-file", "map.sh", "-mapper", "map.sh " + u.path("pids")}
	}
	u.mrw(run("late", `echo early; (sleep 3; echo late) &`)...)
	if u.output("late") != "early\t\nlate\t\n" {
		t.Errorf("got %q", u.output("late"))
	}
	u.mentions(u.fails(1, run("never", `sleep 600 & echo $! >"$1"; echo early`)...), "the mapper `map.sh", "left children behind", ">/dev/null")
	u.awaitGone(u.awaitPIDs())
	u.mentions(u.fails(1, run("never", `sleep 600 2>&- & exit 3`)...), "exit status 3")
}

func TestUnrulyScriptsNeitherHangNorLeak(t *testing.T) {
	u := newUser(t)
	c := u.cluster(1)
	u.write("in", strings.Repeat("a line that nobody reads\n", 100_000))
	u.write("orphan.sh", `exec 3<&0; sleep 600 <&3 >/dev/null & echo $! >"$1"; head -c 20000000 /dev/zero >&2; echo done`)
	u.mrw("submit", "streaming", "-input", "in", "-output", "out", "-file", "orphan.sh", "-mapper", "orphan.sh "+u.path("pids"))
	u.awaitGone(u.awaitPIDs())
	if u.output("out") != "done\t\n" {
		t.Errorf("got %q", u.output("out"))
	}
	u.eventually("the task's folder is gone", func() bool { return !strings.Contains(tree(c.Workers[0].Dir), "orphan.sh") })

	u.check(os.Remove(u.path("pids")))
	u.mrw("submit", "streaming", "--detach", "-input", "in", "-output", "mrw:///out", "-mapper", `timeout 600 sh -c 'sleep 600 & echo $$ $! >`+u.path("pids")+`; wait'`)
	pids := u.awaitPIDs()
	u.check(syscall.Kill(pids[1], 0))
	c.Workers[0].Kill()
	u.awaitGone(pids)
}
