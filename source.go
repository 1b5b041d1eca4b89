// Package mrw holds the module's own source, which `mrw new` copies into a user's module.
// Only the mrw program imports it, so a user's program does not grow by its size.
// The API for jobs is in package [mrw/jobs].
package mrw

import "embed"

// Source has go.mod, go.sum and every package that another module can import, directly or not.
// The patterns name kinds of file, because a whole folder would bring along whatever else lies in
// a working tree. They cannot leave out the tests, so [mrw/internal/scaffold] does.
//
//go:embed go.mod go.sum
//go:embed bench/chaos/*.go bench/daemons/*.go bench/terasort/*.go
//go:embed client/*.go client/*/*.go client/internal/*/*.go
//go:embed cmd/*.go cmd/hadoop/*.go
//go:embed internal/*/*.go internal/scaffold/template/*.txt
//go:embed jobs/*.go jobs/*/*.go jobs/*/*.s jobs/internal/*/*.go jobs/internal/*/*.s
//go:embed master/*.go master/*/*.go master/dashboard/page
//go:embed shuffle/*.go shuffle/*.s
//go:embed store/*.go store/*/*.go
//go:embed wire/*.go wire/*/*.go
//go:embed worker/*.go worker/*/*.go worker/internal/*/*.go
var Source embed.FS
