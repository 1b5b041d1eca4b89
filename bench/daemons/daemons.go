// Package daemons runs a cluster on loopback whose nodes are processes, so that tests and demonstrations can kill them.
package daemons

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"mrw/internal/nodedir"
	"mrw/internal/wait"
	"mrw/master"
	"mrw/store"
	"mrw/wire"
	"mrw/wire/rpc"
	"mrw/wire/transport"
)

const loopback = "127.0.0.1:0"

// MasterEnv is added to the environment of masters.
var MasterEnv []string

// Cluster is a private cluster whose nodes are processes of their own, so that
// each can be killed or paused. They run this program, which must behave as mrw.
type Cluster struct {
	Master    *Daemon // the first
	Masters   []*Daemon
	Workers   []*Daemon
	Client    *rpc.Client
	Token     transport.Token
	TokenFile string

	dir           string
	masterOptions []string
}

// Daemon is a master or a worker.
type Daemon struct {
	Name    string
	Dir     string
	Address wire.Address // where it listens, once it has been up

	args     []string
	process  *exec.Cmd
	exited   chan struct{}
	releases []func() // of the ports that it has had
}

// startPatience is far more than a start takes, even on a loaded machine.
const startPatience = time.Minute

// Start starts a master whose folder and log, like its workers', are in dir.
func Start(ctx context.Context, dir string, masterOptions ...string) (_ *Cluster, err error) {
	c := &Cluster{dir: dir, masterOptions: masterOptions}
	c.Master = c.newDaemon("master", append([]string{"master"}, masterOptions...))
	c.Masters = []*Daemon{c.Master}
	c.TokenFile = filepath.Join(c.Master.Dir, master.TokenFile)
	if err := c.Master.Start(); err != nil {
		return nil, err
	}
	if err = c.Master.awaitAddress(ctx); err == nil {
		c.Token, err = master.ReadToken(c.Master.Dir)
	}
	if err != nil {
		c.Master.stop()
		return nil, err
	}
	c.Client = rpc.NewClient(c.Token, c.Master.Address)
	return c, nil
}

func (c *Cluster) newDaemon(name string, args []string) *Daemon {
	return &Daemon{Name: name, Dir: filepath.Join(c.dir, name), args: args}
}

// AddMaster starts one more master, and waits until it has a vote.
func (c *Cluster) AddMaster(ctx context.Context, options ...string) (*Daemon, error) {
	join := []string{"master", "--join", string(c.Master.Address), "--token-file", c.TokenFile}
	m := c.newDaemon(fmt.Sprint("master", len(c.Masters)+1), slices.Concat(join, c.masterOptions, options))
	if err := m.Start(); err != nil {
		return nil, err
	}
	c.Masters = append(c.Masters, m)
	err := m.awaitAddress(ctx)
	if err == nil {
		err = m.await(ctx, func() bool {
			list, _ := rpc.ListMasters.Call(ctx, c.Client, wire.None{})
			return len(list) == len(c.Masters) && list[len(list)-1].State != wire.CatchingUp
		})
	}
	c.Client.Learn(m.Address)
	return m, err
}

// Leader waits until one of the masters leads.
func (c *Cluster) Leader(ctx context.Context) (leader *Daemon, err error) {
	err = c.Master.await(ctx, func() bool {
		for _, m := range c.Masters {
			asking, cancel := context.WithTimeout(ctx, time.Second)
			conn, err := transport.NewDialer(c.Token, "").Dial(asking, m.Address, transport.ServiceClient)
			cancel()
			if err == nil {
				conn.Close()
				leader = m
			}
		}
		return leader != nil
	})
	return leader, err
}

// Nodes lists the workers and the masters.
func (c *Cluster) Nodes() []*Daemon { return slices.Concat(c.Workers, c.Masters) }

// AddWorker starts a worker that joins through seed, and waits until it is usable.
func (c *Cluster) AddWorker(ctx context.Context, seed *Daemon, options ...string) (*Daemon, error) {
	name := fmt.Sprint("w", len(c.Workers)+1)
	w := c.newDaemon(name, append([]string{"join", string(seed.Address), "--name", name, "--token-file", c.TokenFile}, options...))
	if err := w.Start(); err != nil {
		return nil, err
	}
	c.Workers = append(c.Workers, w)
	return w, cmp.Or(w.awaitAddress(ctx), c.AwaitWorker(ctx, w, wire.Alive))
}

// AwaitWorker waits until the master sees the worker in this state.
func (c *Cluster) AwaitWorker(ctx context.Context, w *Daemon, state wire.WorkerState) error {
	return w.await(ctx, func() bool {
		list, _ := rpc.ListWorkers.Call(ctx, c.Client, wire.None{}) // the master may be starting too
		return slices.ContainsFunc(list, func(listed wire.WorkerStatus) bool {
			return listed.Name == w.Name && listed.State == state
		})
	})
}

// AwaitRedundancy waits until no stored file that wants several replicas has a block with only one.
func (c *Cluster) AwaitRedundancy(ctx context.Context) error {
	s := store.NewCluster(c.Client, c.Client.Peers)
	return c.Master.await(ctx, func() bool {
		err := store.Walk(ctx, s, store.Entry{Path: wire.SchemeCluster.Path("/"), Kind: store.Folder}, func(entry store.Entry) error {
			isLast := func(block wire.BlockLocation) bool { return len(block.Replicas) == 1 }
			if entry.Layout != nil && entry.Layout.Replicas > 1 && slices.ContainsFunc(entry.Layout.Blocks, isLast) {
				return wire.ErrUnavailable
			}
			return nil
		})
		return err == nil // a folder may also go while it is walked
	})
}

// Stop kills every node. Their task processes follow by themselves.
func (c *Cluster) Stop() {
	c.Client.Close()
	for _, d := range c.Nodes() {
		d.stop()
	}
}

// Start starts the node's process. One that has been up keeps its folder and its address.
func (d *Daemon) Start() error {
	executable, err := os.Executable()
	if err != nil {
		return err
	}
	log, err := os.OpenFile(d.Dir+".log", os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	listen := string(cmp.Or(d.Address, loopback))
	process := exec.Command(executable, append(slices.Clip(d.args), "--dir", d.Dir, "--listen", listen)...)
	if d.args[0] == "master" {
		process.Env = append(os.Environ(), MasterEnv...)
	}
	process.Stdout = log
	process.Stderr = log
	process.SysProcAttr = daemonAttributes()
	if err := process.Start(); err != nil {
		return err
	}
	exited := make(chan struct{})
	d.process, d.exited = process, exited
	go func() {
		_ = process.Wait() // its log says why
		if address, err := nodedir.Address(d.Dir); err == nil {
			d.releases = append(d.releases, ReservePort(address))
		}
		close(exited)
	}()
	return nil
}

// Move starts a node that has been up on another port, and waits until it listens there.
func (d *Daemon) Move(ctx context.Context) error {
	os.Remove(filepath.Join(d.Dir, nodedir.AddressFile))
	d.Address = ""
	if err := d.Start(); err != nil {
		return err
	}
	return d.awaitAddress(ctx)
}

// PID is the ID of the node's process.
func (d *Daemon) PID() int { return d.process.Process.Pid }

// Signal sends a signal to the node's own process, if that still runs.
func (d *Daemon) Signal(signal syscall.Signal) { _ = d.process.Process.Signal(signal) }

// Exited is closed when the node's process has ended.
func (d *Daemon) Exited() <-chan struct{} { return d.exited }

// Kill ends the node as a crash would, and waits for that.
func (d *Daemon) Kill() {
	d.Signal(syscall.SIGKILL)
	<-d.exited
}

// stop ends the node for good.
func (d *Daemon) stop() {
	d.Kill()
	for _, release := range d.releases {
		release()
	}
}

// Log returns all that the node has printed.
func (d *Daemon) Log() string {
	text, _ := os.ReadFile(d.Dir + ".log")
	return string(text)
}

func (d *Daemon) awaitAddress(ctx context.Context) error {
	return d.await(ctx, func() bool {
		var err error
		d.Address, err = nodedir.Address(d.Dir)
		return err == nil
	})
}

func (d *Daemon) await(ctx context.Context, ready func() bool) error {
	ctx, cancel := context.WithTimeoutCause(ctx, startPatience, errors.New("it took too long"))
	defer cancel()
	for !ready() {
		if err := wait.Sleep(ctx, 10*time.Millisecond); err != nil {
			return fmt.Errorf("waiting for %s: %w; its log: %s", d.Name, err, d.Log())
		}
	}
	return nil
}
