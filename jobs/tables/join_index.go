package tables

import "hash/maphash"

// smallSideIndex is a hash table of a small side's rows. It takes a third of the memory that a Go map would, and has no pointers for
// the collector to follow. [jobs.Join] has a table like it, but loads only the right side, and decodes a row for every match.
type smallSideIndex struct {
	data  []byte       // for each row: its key as it is compared, its Key, and its Others
	rows  []indexedRow // indexed from 1, so that 0 can mean no row
	slots []uint32     // the first row of each key in the low bits, and some bits of its hash above, which spare most comparisons
	seed  maphash.Seed
}

// indexedRow has where the three parts of a row end, and the next row with the same key.
type indexedRow struct{ compared, key, others, next int32 }

const (
	indexBytesPerRow = 16 + 2*4
	rowMask          = 1<<20 - 1 // which is more rows than a small side has
)

func newSmallSideIndex(rows, bytes int) *smallSideIndex {
	return &smallSideIndex{data: make([]byte, 0, bytes), rows: make([]indexedRow, 1, rows+1), seed: maphash.MakeSeed()}
}

func (x *smallSideIndex) add(compared string, row joinRow) {
	x.data = append(append(append(x.data, compared...), row.Key...), row.Others...)
	end := len(x.data)
	x.rows = append(x.rows, indexedRow{compared: int32(end - len(row.Others) - len(row.Key)), key: int32(end - len(row.Others)), others: int32(end)})
}

// link is called once all rows are added. It keeps those of a key in their order.
func (x *smallSideIndex) link() {
	x.slots = make([]uint32, 2*len(x.rows))
	for at := int32(len(x.rows) - 1); at > 0; at-- {
		slot, tag := x.slot(string(x.compared(at)))
		x.rows[at].next, *slot = int32(*slot&rowMask), tag|uint32(at)
	}
}

// slot returns the slot of a key, or else the empty one where it belongs.
func (x *smallSideIndex) slot(compared string) (slot *uint32, tag uint32) {
	hash, size := maphash.String(x.seed, compared), uint32(len(x.slots))
	tag = uint32(hash>>32) &^ rowMask
	for i := uint32(hash) % size; ; i = (i + 1) % size {
		if slot = &x.slots[i]; *slot == 0 || *slot&^rowMask == tag && string(x.compared(int32(*slot&rowMask))) == compared {
			return slot, tag
		}
	}
}

func (x *smallSideIndex) first(compared string) int32 {
	slot, _ := x.slot(compared)
	return int32(*slot & rowMask)
}

func (x *smallSideIndex) compared(at int32) []byte {
	return x.data[x.rows[at-1].others:x.rows[at].compared]
}

func (x *smallSideIndex) row(at int32) joinRow {
	ends := x.rows[at]
	return joinRow{Key: x.data[ends.compared:ends.key], Others: x.data[ends.key:ends.others]}
}
