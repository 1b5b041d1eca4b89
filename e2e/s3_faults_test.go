package e2e

import (
	"fmt"
	"io"
	"log"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"golang.org/x/sync/errgroup"

	"mrw/bench/daemons"
	"mrw/wire"
)

func TestS3ThrottlingIsWaitedOutAndShown(t *testing.T) {
	p := newS3Proxy(t)
	c := p.cluster(0)
	worker := p.start("join", string(c.Master.Address), "--dir", "worker", "--listen", "127.0.0.1:0", "--slots", "1")
	defer p.terminate(worker)
	p.put("in", "b\na\n")

	// First a task is throttled and then the driver, each until the status has shown it.
	var throttled atomic.Value
	throttled.Store("GetObject")
	p.inject(func(w http.ResponseWriter, r *http.Request, _ http.Handler) bool {
		operation := s3Operation(r)
		if operation != throttled.Load() {
			return false
		}
		p.hit(operation)
		return refuse(w, r, http.StatusServiceUnavailable, map[string]string{"GetObject": "SlowDownRead", "CompleteMultipartUpload": "SlowDown"}[operation])
	})
	cat := p.start("fs", "cat", p.at("in"))
	id := strings.TrimSpace(p.mrw("submit", "sort", p.at("in"), p.at("out"), "--reducers", "1", "--detach"))
	waiting := "waiting for S3 at " + p.server.Listener.Addr().String() + ": 503 "
	p.awaitSaying(cat, waiting+"SlowDownRead")
	awaitStatus := func(text string) {
		p.eventually("the status says "+text, func() bool {
			status := p.job("status", id)
			if status.State.Ended() {
				p.Fatalf("the job has ended: %+v", status.Failure)
			}
			return "waiting for "+status.WaitingFor == text
		})
	}
	awaitStatus(waiting + "SlowDownRead")
	throttled.Store("CompleteMultipartUpload")
	awaitStatus(waiting + "SlowDown")
	p.mentions(p.mrw("status", id), waiting+"SlowDown")
	p.eventually("the driver has tried seven times", func() bool {
		p.mu.Lock()
		defer p.mu.Unlock()
		return p.hits["CompleteMultipartUpload"] >= 7
	})
	throttled.Store("")

	p.mentions(p.mrw("wait", id, "--json"), `"failed_attempts": 0`)
	if got := p.await(cat, 0).stdout.String(); got != "b\na\n" || p.get("out/part-r-00000") != "a\nb\n" {
		t.Errorf("read %q, and wrote %q", got, p.get("out/part-r-00000"))
	}
}

func TestEveryS3RequestSurvivesEveryPassingFault(t *testing.T) {
	faults := map[string]s3Fault{
		"429": func(w http.ResponseWriter, r *http.Request, _ http.Handler) bool {
			return refuse(w, r, http.StatusTooManyRequests, "TooManyRequests")
		},
		"reset": func(http.ResponseWriter, *http.Request, http.Handler) bool { panic(http.ErrAbortHandler) },
		"answer lost": func(w http.ResponseWriter, r *http.Request, server http.Handler) bool {
			answerOf(server, r)
			w.WriteHeader(http.StatusGatewayTimeout)
			return true
		},
		"answer cut": func(w http.ResponseWriter, r *http.Request, server http.Handler) bool {
			answer := answerOf(server, r)
			if answer.Body.Len() > 0 {
				maps.Copy(w.Header(), answer.Header())
				w.WriteHeader(answer.Code)
				_, _ = w.Write(answer.Body.Bytes()[:answer.Body.Len()/2])
				w.(http.Flusher).Flush()
			}
			panic(http.ErrAbortHandler)
		},
		"error in a 200": func(w http.ResponseWriter, r *http.Request, _ http.Handler) bool {
			if r.Method == http.MethodHead || s3Operation(r) == "GetObject" { // there it would be the object
				return refuse(w, r, http.StatusInternalServerError, "InternalError")
			}
			return refuse(w, r, http.StatusOK, "InternalError")
		},
	}
	for name, fault := range faults {
		t.Run(name, func(t *testing.T) {
			p := newS3Proxy(t)
			// A request fails every other time that it is made.
			p.inject(func(w http.ResponseWriter, r *http.Request, server http.Handler) bool {
				if p.hit(r.Method+r.URL.String()+r.Header.Get("Range"))%2 == 0 {
					return false
				}
				p.hit(s3Operation(r))
				return fault(w, r, server)
			})
			large := p.noise("files/large", 6<<20)
			p.write("files/small", "b\na\n")
			p.mrw("fs", "cp", p.url("files"), p.at("files"))
			if p.mrw("fs", "cat", p.at("files")) != large+"b\na\n" {
				t.Error("the files came back changed")
			}

			p.put("out/_SUCCESS", "")
			p.put("out/part-r-00007", "old")
			job := p.start("run", "flood", p.at("out"), "stall-once "+p.path("pids"), "--overwrite", "--json", "--no-backups", "--fixed-tasks")
			p.check(syscall.Kill(p.awaitPIDs()[0], syscall.SIGKILL))
			p.mentions(p.await(job, 0).stdout.String(), `"failed_attempts": 1`)
			if p.keys("out/") != "_SUCCESS part-r-00000" || p.get("out/part-r-00000") != strings.Repeat(floodLine+"\n", 7000) || p.uploadsTo("out/part-r-00000") > 0 {
				t.Errorf("the output has %q, and %d uploads are left", p.keys("out/"), p.uploadsTo("out/part-r-00000"))
			}
			p.mustHaveHit("GetBucketLocation", "HeadObject", "ListObjects", "GetObject", "PutObject", "DeleteObject", "CreateMultipartUpload",
				"UploadPart", "ListParts", "CompleteMultipartUpload", "ListMultipartUploads", "AbortMultipartUpload")
		})
	}
}

func TestS3WriteThatLosesARaceSaysSo(t *testing.T) {
	p := newS3Proxy(t)
	p.inject(func(w http.ResponseWriter, r *http.Request, _ http.Handler) bool {
		if s3Operation(r) != "PutObject" || p.hit("PutObject") > 1 {
			return false
		}
		p.put("file", "theirs")
		return refuse(w, r, http.StatusServiceUnavailable, "SlowDown")
	})
	p.write("file", "mine")
	p.mentions(p.fails(1, "fs", "cp", p.url("file"), p.at("file")), "already exists")
	if p.get("file") != "theirs" {
		t.Error("the other writer's file was replaced")
	}
}

func TestLastingS3ErrorsAreNotRetried(t *testing.T) {
	p := newS3Proxy(t)
	p.put("file", "x")
	p.write("file", "x")
	p.mentions(p.fails(1, "fs", "ls", "s3://no-such-bucket/x"), "there is no bucket no-such-bucket")
	p.inject(func(w http.ResponseWriter, r *http.Request, _ http.Handler) bool {
		return s3Operation(r) == "PutObject" && p.hit("PutObject") > 0 && refuse(w, r, http.StatusForbidden, "AccessDenied")
	})
	p.mentions(p.fails(1, "fs", "cp", p.url("file"), p.at("new")), p.at("new"), "permission denied", "AWS_ACCESS_KEY_ID")
	if tries := p.hit("PutObject") - 1; tries != 1 {
		t.Errorf("a denied request was made %d times", tries)
	}

	page := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "<!DOCTYPE html><html><body>Log in</body></html>")
	})
	console, untrusted := httptest.NewServer(page), httptest.NewUnstartedServer(page)
	untrusted.Config.ErrorLog = log.New(io.Discard, "", 0)
	untrusted.StartTLS()
	defer console.Close()
	defer untrusted.Close()
	for endpoint, want := range map[string]string{
		"http://127.0.0.1:1":                          "no server answers at 127.0.0.1:1",
		"127.0.0.1:9000":                              "AWS_ENDPOINT_URL must be like",
		"http://127.0.0.1:99999":                      "AWS_ENDPOINT_URL must be like",
		"https://" + console.Listener.Addr().String(): "does not speak https",
		console.URL:                                   "does not answer as S3 does",
		untrusted.URL:                                 "certificate",
	} {
		p.env = append(p.env, "AWS_ENDPOINT_URL="+endpoint)
		p.mentions(p.fails(1, "fs", "ls", p.at("")), want)
	}
	p.env = append(p.env, "AWS_ENDPOINT_URL=http://127.0.0.1:1")
	p.mentions(p.fails(1, "run", "sort", p.at("file"), "out"), "no server answers at 127.0.0.1:1")
}

// A new task process has never reached the server, and must not take its restart for a typo.
func TestJobOutlastsARestartOfS3(t *testing.T) {
	p := newS3Proxy(t)
	p.put("in", "stall-once "+p.path("pids")+"\n")
	job := p.start("run", "obey", p.at("in"), p.at("out"), "--json", "--no-backups", "--reducers", "1")
	pids := p.awaitPIDs()
	address := p.server.Listener.Addr().String()
	p.server.Close()
	defer daemons.ReservePort(wire.Address(address))()
	p.check(syscall.Kill(pids[0], syscall.SIGKILL))
	p.awaitSaying(job, "connection refused")
	p.mentions(p.fails(1, "fs", "ls", p.at("")), "no server answers") // by now the task has waited longer than a command does

	restarted := httptest.NewUnstartedServer(p.server.Config.Handler)
	restarted.Listener.Close()
	restarted.Listener = must(net.Listen("tcp", address))
	restarted.Start()
	defer restarted.Close()
	p.mentions(p.await(job, 0).stdout.String(), `"failed_attempts": 1`)
}

func TestS3PartsArePublishedAndRemovedInParallel(t *testing.T) {
	p := newS3Proxy(t)
	var writers errgroup.Group
	writers.SetLimit(8)
	for i := range 40 {
		writers.Go(func() error { p.put(fmt.Sprintf("out/part-m-%05d", i), "old"); return nil })
	}
	p.check(writers.Wait())
	p.put("out/_SUCCESS", "")
	p.write("in", "a\n")

	// No request for a part is answered until eight of its kind have come.
	gate := func(operations ...string) {
		open := map[string]chan wire.None{}
		for _, operation := range operations {
			open[operation] = make(chan wire.None)
		}
		round := wire.NewID[string]()
		p.inject(func(_ http.ResponseWriter, r *http.Request, _ http.Handler) bool {
			operation := s3Operation(r)
			if open[operation] == nil || !strings.Contains(r.URL.Path, "/part-") {
				return false
			}
			if p.hit(operation); strings.Contains(p.keys("out/"), "_SUCCESS") {
				t.Errorf("the marker is there during %s", operation)
			}
			if p.hit(round+operation) == 8 {
				close(open[operation])
			}
			select {
			case <-open[operation]:
			case <-r.Context().Done():
				t.Errorf("%s waited alone", operation)
			}
			return false
		})
	}
	gate("CompleteMultipartUpload", "DeleteObject")
	p.mrw("run", "sort", "in", p.at("out"), "--overwrite", "--reducers", "10")
	p.mustHaveHit("CompleteMultipartUpload", "DeleteObject")
	if got := p.keys("out/"); strings.Count(got, "part-r-") != 10 || strings.Contains(got, "part-m-") {
		t.Fatalf("the output has %s", got)
	}
	gate("DeleteObject")
	p.cluster(0)
	p.mrw("hadoop", "fs", "-rm", "-r", strings.Replace(p.at("out"), "s3:", "s3a:", 1))
	if got := p.keys(""); got != "" {
		t.Errorf("%s is left", got)
	}
}

func TestEmptyS3ObjectsAndPartsHaveALength(t *testing.T) {
	p := newS3Proxy(t)
	p.inject(func(w http.ResponseWriter, r *http.Request, _ http.Handler) bool {
		if r.ContentLength == 0 {
			p.hit(s3Operation(r))
		}
		hasBody := r.Method == http.MethodPut || r.Method == http.MethodPost
		return hasBody && r.Header.Get("Content-Length") == "" && refuse(w, r, http.StatusLengthRequired, "MissingContentLength")
	})
	p.write("empty", "")
	p.mrw("fs", "cp", p.url("empty"), p.at("empty"))
	p.mrw("run", "sort", p.at("empty"), p.at("out"), "--reducers", "1")
	p.mustHaveHit("PutObject", "UploadPart")
	if got := p.keys(""); got != "empty out/_SUCCESS out/part-r-00000" || p.get("out/part-r-00000") != "" {
		t.Errorf("the bucket has %s", got)
	}
}

func TestFolderThatIsBeingPublishedInS3IsNotRead(t *testing.T) {
	p := newS3Proxy(t)
	p.mrw("run", "teragen", "20", p.at("out"), "--split-size", "1000")
	release := make(chan wire.None)
	p.inject(func(_ http.ResponseWriter, r *http.Request, _ http.Handler) bool {
		if s3Operation(r) == "CompleteMultipartUpload" && strings.HasSuffix(r.URL.Path, "00001") {
			select {
			case <-release:
			case <-r.Context().Done():
			}
		}
		return false
	})
	job := p.start("run", "teragen", "40", p.at("out"), "--split-size", "2000", "--overwrite")
	p.eventually("one part is new and the other old", func() bool { return len(p.get("out/part-m-00000")) == 2000 })
	for _, args := range [][]string{
		{"fs", "cat", p.at("out")}, {"fs", "cat", p.at("out/part-*")}, {"fs", "get", p.at("out"), "copy"}, {"run", "teravalidate", p.at("out")},
	} {
		p.mentions(p.fails(1, args...), p.at("out")+" is not whole")
	}
	p.cluster(0)
	for _, command := range []string{"-cat", "-get", "-getmerge"} {
		p.mentions(p.await(p.start("hadoop", "fs", command, p.at("out/part-*"), "copy"), 1).stderr.String(), p.at("out")+" is not whole")
	}
	close(release)
	p.await(job, 0)
	if got := p.mrw("fs", "cat", p.at("out")); len(got) != 4000 {
		t.Errorf("read %d bytes of %s", len(got), p.keys("out/"))
	}
}

func TestCredentialsThatCannotDeleteWriteOnlyANewOutput(t *testing.T) {
	p := newS3Proxy(t)
	p.write("in", "a\n")
	p.inject(func(w http.ResponseWriter, r *http.Request, _ http.Handler) bool {
		return s3Operation(r) == "DeleteObject" && p.hit("DeleteObject") > 0 && refuse(w, r, http.StatusForbidden, "AccessDenied")
	})
	p.mrw("run", "sort", "in", p.at("out"))
	p.mentions(p.fails(1, "run", "wordcount", "in", p.at("out"), "--overwrite"), "permission denied")
	p.mustHaveHit("DeleteObject")
	if got := p.mrw("fs", "cat", p.at("out")); got != "a\n" {
		t.Errorf("read %q", got)
	}
}

func TestOverwriteMendsAnS3FolderWhosePublishingFailed(t *testing.T) {
	p := newS3Proxy(t)
	p.write("in", "a\n")
	p.put("out/part-r-00007", "old")
	p.put("out/_PUBLISHING", "")
	p.mrw("run", "sort", "in", p.at("out"), "--overwrite")
	if got := p.mrw("fs", "cat", p.at("out")); got != "a\n" {
		t.Errorf("read %q", got)
	}
}

func TestUploadThatIsDroppedWhileItIsPublishedIsWrittenAgain(t *testing.T) {
	p := newS3Proxy(t)
	p.write("in", "a\nb\nc\n")
	p.inject(func(w http.ResponseWriter, r *http.Request, _ http.Handler) bool {
		if s3Operation(r) != "CompleteMultipartUpload" || !strings.HasSuffix(r.URL.Path, "00001") || p.hit("dropped") > 1 {
			return false
		}
		if err := p.direct.AbortMultipartUpload(r.Context(), p.bucket, "out/part-r-00001", r.URL.Query().Get("uploadId")); err != nil {
			t.Error(err)
		}
		return refuse(w, r, http.StatusInternalServerError, "InternalError")
	})
	p.mentions(fmt.Sprint(p.job("run", "sort", "in", p.at("out"), "--reducers", "3").Events), "reduce 1 wrote is lost, so the task runs again")
	if got := p.mrw("fs", "cat", p.at("out")); got != "a\nb\nc\n" || !strings.Contains(p.keys("out/"), "_SUCCESS") {
		t.Errorf("read %q from %s", got, p.keys("out/"))
	}
}
