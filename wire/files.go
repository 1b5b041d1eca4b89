package wire

import (
	"cmp"
	"fmt"
	"time"
)

// Epoch is a random number that the master logs each time it starts to lead.
type Epoch uint64

// FileID names a stored file from the start of its upload. Serials count up
// through a namespace's history, and the epoch tells that history from any other.
type FileID struct {
	Epoch  Epoch
	Serial uint64
}

// BlockID names a block. A file's blocks are numbered from zero.
type BlockID struct {
	File  FileID
	Index int
}

func (b BlockID) String() string {
	return fmt.Sprintf("%016x-%d-%d", b.File.Epoch, b.File.Serial, b.Index)
}

// ParseBlockID is the inverse of String.
func ParseBlockID(text string) (id BlockID, ok bool) {
	_, err := fmt.Sscanf(text, "%x-%d-%d", &id.File.Epoch, &id.File.Serial, &id.Index)
	return id, err == nil && id.String() == text
}

// Compare orders files by age within one history.
func (f FileID) Compare(other FileID) int {
	return cmp.Or(cmp.Compare(f.Serial, other.Serial), cmp.Compare(f.Epoch, other.Epoch))
}

// The defaults and limits of stored files.
const (
	DefaultBlockSize = 128 << 20
	MinBlockSize     = 1 << 10
	MaxBlockSize     = 1 << 30
	DefaultReplicas  = 3
	MaxReplicas      = 16
	MaxFileBlocks    = 1 << 18
	MaxNameBytes     = 255
	MaxPathBytes     = 4096
)

// File is what the namespace holds about a stored file.
type File struct {
	ID        FileID
	Size      int64
	BlockSize int64
	Replicas  int
	Modified  time.Time
}

// BlockCount is the number of the file's blocks.
func (f File) BlockCount() int { return int((f.Size + f.BlockSize - 1) / f.BlockSize) }

// Block returns the ID and the length of one of them.
func (f File) Block(index int) Block {
	return Block{BlockID{f.ID, index}, min(f.BlockSize, f.Size-int64(index)*f.BlockSize)}
}

// Block is a block and the number of its bytes.
type Block struct {
	ID     BlockID
	Length int64
}

// Host is where a worker is.
type Host struct {
	Worker WorkerID `json:"id"`
	Rack   Rack     `json:"rack"`
}

// Replica is a worker that has a block, or is to get it.
type Replica struct {
	Host
	Name    string  `json:"worker"`
	Address Address `json:"-"`
	Corrupt bool    `json:"corrupt,omitempty" codec:",omitempty"` // some of it may still be good
}

// FileInfo describes a stored file or folder.
type FileInfo struct {
	Name     string
	File     *File       // nil for a folder
	Replicas [][]Replica // on usable workers, for each block that was asked about; the intact first
}

// The methods of the cluster's store. Names are clean absolute paths.
const (
	StatFile       Method[StatQuery, FileInfo]     = "stat"
	ListFolder     Method[ListQuery, ListPage]     = "list"
	LocateBlock    Method[BlockID, []Replica]      = "locate"
	SuspectBlock   Method[BlockID, None]           = "suspect"
	BeginUpload    Method[UploadRequest, FileID]   = "begin upload"
	RenewUpload    Method[FileID, None]            = "renew upload"
	PlaceBlock     Method[PlaceRequest, []Replica] = "place"
	CommitUpload   Method[CommitRequest, None]     = "commit upload"
	AbortUpload    Method[FileID, None]            = "abort upload"
	MakeFolders    Method[string, None]            = "mkdir"
	RenameFiles    Method[[]Rename, None]          = "rename"
	RemoveFiles    Method[string, None]            = "remove"
	SetReplicas    Method[ReplicasRequest, None]   = "setrep"
	KeepStaging    Method[JobID, None]             = "keep staging"
	GetStoreHealth Method[None, StoreHealth]       = "store health"
	ListDisks      Method[None, []DiskStatus]      = "disks"
)

// UploadLease is how long an upload, or the staging folder of a job that is yet to be
// submitted, lasts unless it is renewed.
const UploadLease = 20 * time.Second

type (
	// StatQuery asks about one name, and where up to Blocks of its blocks are.
	StatQuery struct {
		Name   string
		Blocks int
	}
	// ListQuery asks for the entries of a folder that sort after a name.
	ListQuery struct{ Folder, After string }
	// ListPage is some entries of a folder, in order.
	ListPage struct {
		Entries []FileInfo
		More    bool
	}
	// UploadRequest says where a file is to appear.
	UploadRequest struct {
		Name    string
		Replace bool
	}
	// PlaceRequest asks for workers to write a block to. The answer has spares at its end.
	PlaceRequest struct {
		Block  Block // with the most that its length can be
		Copies int
		Writer WorkerID // if it is a worker
		Avoid  []WorkerID
	}
	// CommitRequest makes a file appear.
	CommitRequest struct {
		UploadRequest
		File    File
		Holders [][]WorkerID // that have synced each block
	}
	// Rename is one move of a file or folder.
	Rename struct{ From, To string }
	// ReplicasRequest changes the replicas of a file, or of all files in a folder.
	ReplicasRequest struct {
		Name     string
		Replicas int
	}
)

// Space is the state of a worker's disk, in bytes.
type Space struct {
	Used int64 `json:"used"` // by blocks
	Free int64 `json:"free"` // for more blocks
}

// DiskStatus describes a worker as a holder of blocks.
type DiskStatus struct {
	ID    WorkerID    `json:"id"`
	Name  string      `json:"name"`
	Rack  Rack        `json:"rack"`
	State WorkerState `json:"state"`
	Space
	Blocks int `json:"blocks"`
	// Foreign blocks are from a later or another namespace, and are never deleted.
	Foreign int `json:"foreign_blocks"`
}

// StoreHealth sums up the stored files.
type StoreHealth struct {
	Files           int   `json:"files"`
	Bytes           int64 `json:"bytes"`
	Blocks          int   `json:"blocks"`
	Missing         int   `json:"missing_blocks"`
	UnderReplicated int   `json:"under_replicated_blocks"`
	Foreign         int   `json:"foreign_blocks"`
}

// BlockCommand is an order about blocks. Exactly one field is set.
type BlockCommand struct {
	Copy    *CopyOrder `codec:",omitempty"`
	Delete  *BlockID   `codec:",omitempty"`
	Verify  *BlockID   `codec:",omitempty"`
	Foreign int        `codec:",omitempty"` // only tells how many of the worker's are
}

// CopyOrder has a worker fetch a replica for itself.
type CopyOrder struct {
	Block   Block
	Sources []Replica
}

// BlockReport is news about a worker's blocks, with at most one of them.
type BlockReport struct {
	Space      Space
	Stored     *Block   `codec:",omitempty"`
	Gone       *BlockID `codec:",omitempty"`
	Corrupt    *BlockID `codec:",omitempty"`
	CopyFailed *BlockID `codec:",omitempty"`
	Beyond     bool     `codec:",omitempty"` // that copy failed because the block is beyond repair
}
