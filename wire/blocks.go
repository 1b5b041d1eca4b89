package wire

// BlockCommand is an order about blocks. Exactly one field is set.
type BlockCommand struct {
	Copy    *CopyOrder `codec:",omitempty"`
	Delete  *BlockID   `codec:",omitempty"`
	Verify  *BlockID   `codec:",omitempty"`
	Foreign int        `codec:",omitempty"` // is no order, and only tells the worker how many of its blocks are foreign
}

// CopyOrder has a worker fetch a replica for itself.
type CopyOrder struct {
	Block   Block
	Sources []Replica
	// Balancing says that the block is safe without the copy, which is therefore made more slowly.
	Balancing bool `codec:",omitempty"`
}

// BlockReport is news about a worker's blocks, with at most one of them.
type BlockReport struct {
	Space      Space
	Stored     *Block   `codec:",omitempty"`
	Gone       *BlockID `codec:",omitempty"`
	Corrupt    *BlockID `codec:",omitempty"`
	CopyFailed *BlockID `codec:",omitempty"`
	// Unrecoverable says that the copy failed because no source has the block intact.
	Unrecoverable bool `codec:"Beyond,omitempty"`
}

// Space is the state of a worker's disks together, in bytes.
type Space struct {
	Used int64 `json:"used"` // by blocks
	Free int64 `json:"free"` // for more blocks
	// Disks is among how many file systems Free is divided.
	Disks int `json:"-" codec:",omitempty"`
	// Limited says that Free is what the worker's --disk leaves, and that its disks have more.
	Limited bool `json:"limited,omitempty" codec:",omitempty"`
	// Failure says why no disk can be used, if none can.
	Failure string `json:"failure,omitempty" codec:",omitempty"`
	// Troubles lists the disks that have failed or are full.
	Troubles []DiskTrouble `json:"disk_troubles,omitempty" codec:",omitempty"`
}

// DiskTrouble is why one of a worker's folders takes no more blocks.
type DiskTrouble struct {
	Dir string `json:"dir"`
	// Failure says why the disk cannot be written. Its blocks are reported as gone, unless it is
	// only read-only. Without a Failure, the disk is full.
	Failure string `json:"failure,omitempty" codec:",omitempty"`
}

func (t DiskTrouble) String() string {
	if t.Failure == "" {
		return t.Dir + " is full"
	}
	return t.Dir + " has failed: " + t.Failure
}
