// Package temporary starts a cluster on other machines that lasts as long as this process: over
// ssh for `mrw run --hosts`, and in a Slurm allocation for `mrw run --slurm`. Each machine runs
// one agent, which holds its nodes, and stops them and removes its files when its input ends.
package temporary

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"mrw/client"
	"mrw/client/hosts"
	"mrw/client/internal/remote"
	"mrw/client/private"
	"mrw/internal/wait"
	"mrw/wire"
	"mrw/wire/transport"
	"mrw/worker"
)

// Config describes a temporary cluster. Zero values are defaults.
type Config struct {
	Budget   worker.Budget // of each worker whose machine has none of its own
	Dir      string        // in which each machine makes its folders, unless it names another
	Binaries []string      // builds of this program for other platforms
	// Job is the one that will be submitted. If workers write its output to a shared folder, the scratch folder there is removed too.
	Job *client.Prepared

	OnNote func(text string) // must be set; it is told of each machine that fails
	OnCopy func(client.CopyProgress)
}

// Cluster is a running temporary cluster. Plain paths go through its store, as on any other cluster.
type Cluster struct {
	Client *client.Client
	Memory int64 // of the worker that has the most

	config   Config
	machines []*machine
	life     context.Context
	stop     context.CancelFunc
	watching sync.WaitGroup
	folder   private.Folder // on this machine, if the output is fetched
}

// The shell outlives the agent, and removes the binary even if that has been killed.
// The folder is named as a private cluster's, so a later run removes one that a power cut has left.
var script = remote.Script(`
	case $value in "~/"*) value="$HOME/${value#??}";; esac;
	parent="${value:-${TMPDIR:-/var/tmp}}"; read -r name; dir="$parent/$name";
	mkdir -p "$parent" && mkdir -m 700 "$dir" || exit 1;
	clean() { rm -rf "$dir"; }; trap clean EXIT;
	fetch "$dir/mrw" && "$dir/mrw" ` + AgentArg + ` "$dir"`)

// OverSSH starts a worker on each host that is one, and a master on the first that says so, or else on the first.
func OverSSH(ctx context.Context, lines []hosts.Host, config Config) (*Cluster, error) {
	var machines []*machine
	for _, line := range lines {
		machines = append(machines, &machine{Host: line, command: remote.SSH(line.Destination, script)})
	}
	return start(ctx, machines, config)
}

// start returns once every worker has joined or failed. It needs a master and one worker.
func start(ctx context.Context, machines []*machine, config Config) (_ *Cluster, err error) {
	binaries, err := remote.FindBinaries(config.Binaries)
	if err != nil {
		return nil, err
	}
	c := &Cluster{config: config, machines: machines}
	c.life, c.stop = context.WithCancel(context.Background())
	defer func() {
		if err != nil {
			c.Stop()
			err = cmp.Or(context.Cause(ctx), err)
		}
	}()
	c.each(ctx, machines, remote.MaxConnecting, func(m *machine) error { return c.connect(ctx, m, binaries) })

	order := request{Token: transport.NewToken(), Job: config.Job.ID}
	for _, arg := range config.Job.Paths {
		if arg.IsOutput && !arg.IsPlain {
			order.Output = []byte(arg.Path)
		} else if arg.IsOutput && arg.Path.Scheme() == wire.SchemeFile {
			c.noteDownload(arg.Path)
		}
	}
	master := c.startMaster(ctx, &order)
	if master == nil {
		return nil, errors.New("no host could run the master")
	}
	workers := c.running(func(m *machine) bool { return m.HasRole(hosts.Worker) })
	c.each(ctx, workers, len(machines), func(m *machine) (err error) {
		order := order
		order.Role, order.Host = hosts.Worker, m.Host
		order.Host.Slots, order.Host.Memory = cmp.Or(m.Slots, config.Budget.Slots), cmp.Or(m.Memory, config.Budget.Memory)
		node, err := remote.Call[started](ctx, m.session, order)
		if m.memory = node.Memory; err != nil && m == master && ctx.Err() == nil {
			c.noteFailure(m, err) // and its master goes on
			return nil
		}
		return err
	})
	if c.Memory = slices.MaxFunc(machines, func(a, b *machine) int { return cmp.Compare(a.memory, b.memory) }).memory; c.Memory == 0 {
		return nil, errors.New("no host could run a worker")
	}
	c.Client, err = client.Connect(client.Config{TemporaryMaster: order.Master, Token: order.Token, OnNote: config.OnNote, OnCopy: config.OnCopy})
	if err != nil {
		return nil, err
	}
	c.watch(ctx, master)
	return c, context.Cause(ctx)
}

// noteDownload links to the hidden folder into which the output is fetched. If this process is killed meanwhile,
// nobody can finish the download, so a later run removes that folder.
func (c *Cluster) noteDownload(output wire.Path) {
	var err error
	if c.folder, err = private.NewFolder(""); err == nil {
		_, _ = c.folder.Scratch(c.config.Job.ID, output) // at worst a hidden folder is left
	}
}

func (c *Cluster) connect(ctx context.Context, m *machine, binaries remote.Binaries) (err error) {
	dir := c.config.Dir
	if len(m.Dirs) > 0 {
		dir = m.Dirs[0]
	}
	if strings.Contains(dir, "\n") {
		return fmt.Errorf("the name of the folder %q holds a newline", dir)
	}
	if m.session, err = remote.Start(m.command); err != nil {
		return err
	}
	if err := m.session.Install(ctx, binaries, dir+"\n"+private.NewFolderName()); err != nil {
		return err
	}
	session := m.session
	c.watching.Go(func() {
		for err := error(nil); err == nil && wait.Sleep(c.life, heartbeatInterval) == nil; {
			_, err = session.Write([]byte("\n"))
		}
	})
	return nil
}

// startMaster tries one machine after another, and puts the master's address in the order.
func (c *Cluster) startMaster(ctx context.Context, order *request) *machine {
	named := func(m *machine) bool { return m.HasRole(hosts.Master) }
	for _, m := range slices.Concat(c.running(named), c.running(func(m *machine) bool { return !named(m) })) {
		order.Role, order.Host = hosts.Master, m.Host
		c.each(ctx, []*machine{m}, 1, func(m *machine) error {
			node, err := remote.Call[started](ctx, m.session, order)
			order.Master = node.Address
			return err
		})
		if m.session != nil && ctx.Err() == nil {
			return m
		}
	}
	return nil
}

// Stop returns when every machine has stopped its nodes and removed its files, or has been given up.
func (c *Cluster) Stop() {
	c.stop()
	if c.Client != nil {
		c.Client.Close()
	}
	for _, m := range c.running(func(*machine) bool { return true }) {
		c.watching.Go(m.session.Close)
	}
	c.watching.Wait()
	if c.folder.Dir != nil {
		c.folder.Remove()
	}
}
