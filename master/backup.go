package master

import (
	"bufio"
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"log/slog"
	"net"

	"mrw/internal/nodedir"
	"mrw/wire"
	"mrw/wire/transport"
)

// backup = gzip(header snapshot)
//
// The header is a frame of package wire, and gzip's checksum covers all. It has no token.
// Jobs that had not ended are left out, as by the time of a restore they may have.
type backupHeader struct {
	Version    int             `codec:"Version"`
	Cluster    wire.ClusterID  `codec:"Cluster"`
	Generation wire.Generation `codec:"Generation,omitempty"`
	Peers      []wire.Address  `codec:"Peers"`
}

const backupVersion = 1

func (r *leadership) serveBackup(conn net.Conn) {
	if r.confirm(r.life) != nil {
		return
	}
	out := gzip.NewWriter(transport.WithIdleTimeout(conn))
	m := r.master
	err := wire.Send(out, backupHeader{backupVersion, m.identity.Cluster, max(m.identity.Generation, m.generations.Newest()), wire.Distinct(m.masters(), m.gossip.Others())})
	if cmp.Or(err, m.state.backup().write(out)) == nil {
		out.Close() // without its end, the reader refuses it
	}
}

// Backup is a cluster's namespace and its ended jobs at one moment.
type Backup struct {
	header backupHeader
	state  *state
}

// ReadBackup reads one to its end, and fails unless it is whole.
func ReadBackup(r io.Reader) (*Backup, error) {
	unzipped, err := gzip.NewReader(r)
	if err != nil {
		return nil, wire.Errorf(wire.ErrCorrupt, "not a backup of mrw")
	}
	unzipped.Multistream(false)
	in, b := bufio.NewReader(unzipped), &Backup{state: newState()}
	if b.header, err = wire.Receive[backupHeader](in); err != nil || b.header.Version == 0 {
		return nil, wire.Errorf(wire.ErrCorrupt, "not a backup of mrw, or a damaged one")
	} else if b.header.Version != backupVersion {
		return nil, wire.Errorf(wire.ErrVersion, "the backup has format version %d, and this mrw reads version %d", b.header.Version, backupVersion)
	}
	err = b.state.Restore(io.NopCloser(in))
	if _, checksumErr := io.Copy(io.Discard, in); cmp.Or(err, checksumErr) != nil {
		return nil, wire.Errorf(wire.ErrCorrupt, "the backup is damaged or cut short: %v", cmp.Or(checksumErr, err))
	}
	return b, nil
}

// Restore makes a folder that no master has used into that of the cluster's only master. It reports
// whether the next run of that master may replace the others, which it may not if one of them answers now.
func (b *Backup) Restore(ctx context.Context, folder *nodedir.Dir, token transport.Token) (mayReplace bool, _ error) {
	s, err := openStorage(folder, slog.New(slog.DiscardHandler))
	if err != nil {
		return false, err
	}
	defer s.close()
	if s.used || BelongsToCluster(folder) {
		return false, wire.Errorf(wire.ErrExists, "%s is a master's folder already: restore into an empty --dir", folder.Path)
	}
	folder.RememberPeers(b.header.Peers)
	nodes, err := findNodes(ctx, token, b.header.Cluster, b.header.Peers)
	if err != nil {
		return false, err
	}
	self := identity{Cluster: b.header.Cluster, Generation: b.header.Generation, Recovery: recovered}
	if nodes.master != nil {
		self.Recovery = isolated
	}
	return self.Recovery == recovered, self.rewriteLog(folder, func() error {
		if err := errors.Join(SaveToken(folder, token), s.found()); err != nil {
			return err
		}
		return s.forceNewCluster(b.state)
	})
}
