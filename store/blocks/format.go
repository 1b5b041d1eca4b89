// Package blocks keeps the blocks of stored files on workers' disks, and moves
// them between machines.
package blocks

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"path/filepath"

	"mrw/wire"
)

// file  = "mrwb" version:u32 chunk...
// chunk = data crc:u32
//
// A block is one file, named by its ID. Every chunk but the last has chunkSize
// bytes of data. Integers are little-endian. A chunk's CRC32C covers its data, and
// starts from the CRC32C of the ID's text plus the chunk's number, so good data in
// the wrong place fails too. Chunks travel in this same form: the writer makes
// the checksums and the reader checks them.
var fileHeader = []byte("mrwb\x01\x00\x00\x00")

const (
	chunkSize       = 64 << 10
	crcSize         = 4
	storedChunkSize = chunkSize + crcSize
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func pathOf(dir string, id wire.BlockID) string { return filepath.Join(dir, id.String()) }

// storedSize is the size of length bytes with their checksums.
func storedSize(length int64) int64 { return length + (length+chunkSize-1)/chunkSize*crcSize }

// lengthOf is the inverse of storedSize.
func lengthOf(stored int64) int64 {
	return max(stored-(stored+storedChunkSize-1)/storedChunkSize*crcSize, 0)
}

// checksummer walks through the chunks of one block.
type checksummer struct{ seed uint32 }

// checksumsFrom starts at the chunk that holds the byte at offset.
func checksumsFrom(id wire.BlockID, offset int64) checksummer {
	return checksummer{crc32.Checksum([]byte(id.String()), castagnoli) + uint32(offset/chunkSize)}
}

func (c *checksummer) next(data []byte) uint32 {
	c.seed++
	return crc32.Update(c.seed-1, castagnoli, data)
}

// check returns how many bytes of data come before the first bad chunk, and an
// error if there is one.
func (c *checksummer) check(stored []byte) (good int64, err error) {
	for len(stored) > 0 {
		size := min(len(stored), storedChunkSize) - crcSize
		if size <= 0 || c.next(stored[:size]) != binary.LittleEndian.Uint32(stored[size:]) {
			return good, wire.Errorf(wire.ErrCorrupt, "a chunk does not match its checksum")
		}
		stored, good = stored[size+crcSize:], good+int64(size)
	}
	return good, nil
}

// readStored fills stored with chunks, from the one that starts at offset.
func readStored(file io.ReaderAt, offset int64, stored []byte) error {
	header := make([]byte, len(fileHeader))
	_, err := file.ReadAt(header, 0)
	if err == nil {
		_, err = file.ReadAt(stored, int64(len(fileHeader))+storedSize(offset))
	}
	if errors.Is(err, io.EOF) || err == nil && !bytes.Equal(header, fileHeader) {
		return wire.Errorf(wire.ErrCorrupt, "the block is cut short, or its header is damaged")
	}
	return err
}
