package wire

import (
	"fmt"
	"runtime"
	"strings"
)

// Version is mrw's. The compiled-in jobs of one version are the same on every platform.
// It is a variable only so that the tests of upgrades can have the linker set it.
var Version = "0.2.0"

// Platform is GOOS/GOARCH.
type Platform string

// ThisPlatform is the one that this program runs on.
const ThisPlatform = Platform(runtime.GOOS + "/" + runtime.GOARCH)

// BinaryID is the SHA-256 of an executable, in hex.
type BinaryID string

// Stamp is the linker's ID of a build. Equal stamps mean equal code, and unlike a
// [BinaryID] it is read at once. It is empty for an executable that is not ELF.
type Stamp string

// Path is where the cluster's store keeps the binary, if it has been shipped.
func (id BinaryID) Path() Path { return SchemeCluster.Path("/.binaries/" + string(id)) }

// Build describes the binary that a worker runs.
type Build struct {
	Platform Platform `json:"platform"`
	Version  string   `json:"version"`
	Binary   BinaryID `json:"binary"`
	Stamp    Stamp    `json:"-"`
}

// Program says which binaries have a job's code.
type Program struct {
	Binaries map[Platform]Binary `codec:"Binaries"`
	// Version is set for a compiled-in job, which any mrw of that version has too.
	Version string `codec:"Version"`
}

// Binary is an executable for one platform.
type Binary struct {
	ID      BinaryID `codec:"ID"`
	Shipped bool     `codec:"Shipped"` // it is in the store; otherwise it was every worker's own
}

// On returns the binary that a worker must fetch, or "" if its own will do, and
// whether it can run the job at all.
func (p *Program) On(worker Build) (fetch BinaryID, ok bool) {
	if p == nil {
		return "", true
	}
	switch binary, built := p.Binaries[worker.Platform]; {
	case built && binary.ID == worker.Binary:
		return "", true
	case binary.Shipped:
		return binary.ID, true
	}
	return "", p.Version != "" && p.Version == worker.Version
}

// HowToBuild tells a user how to give a job a binary for the platform.
func (p Platform) HowToBuild() string {
	system, architecture, _ := strings.Cut(string(p), "/")
	return fmt.Sprintf("build one with `GOOS=%s GOARCH=%s CGO_ENABLED=0 go build -o FILE` and submit with --binary FILE", system, architecture)
}
