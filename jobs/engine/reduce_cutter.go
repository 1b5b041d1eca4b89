package engine

import (
	"bytes"

	"mrw/shuffle"
	"mrw/wire"
)

// reduceCutter finds where the rest of a reducer's keys can be cut. Each cut is the beginning of a group's key, so no
// group is divided.
type reduceCutter struct {
	stepTask
	input  *shuffle.Input
	groups *shuffle.Groups
	group  []byte // the key of the group that comes next
}

// reach is called now and then before a group. It reports whether the reducer is to stop there.
func (c *reduceCutter) reach(group []byte) (stop bool) {
	c.group = group
	c.groups.Progress(c.fraction())
	c.Progress.pace.reach(c.fraction())
	return c.Groups > 0 && c.divideIfAsked(c)
}

func (c *reduceCutter) stop() (wire.Position, bool) {
	return wire.Position(c.group), len(c.group) <= wire.MaxPositionBytes
}

func (c *reduceCutter) fraction() float64 { return c.groups.Fraction() }

// keysPerRange is how many keys are sampled for each subtask.
const keysPerRange = 64

func (c *reduceCutter) cuts(from wire.Position, ranges int) (cuts []wire.Position, _ error) {
	var keys [][]byte
	c.input.SampleKeys(int(min(keysPerRange*float64(ranges)/(1.01-c.fraction()), maxSampledKeys)), func(key []byte) {
		if c.step.GroupOf != nil {
			key = c.step.GroupOf(key)
		}
		if key = key[:min(len(key), wire.MaxPositionBytes)]; string(key) >= string(from) {
			keys = append(keys, bytes.Clone(key))
		}
	})
	for _, cut := range shuffle.ChooseCuts(keys, ranges) {
		cuts = append(cuts, wire.Position(cut))
	}
	return cuts, nil
}
