package shuffle

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"

	"mrw/wire"
)

// file  = "mrwm" version:u32 entry... segment...
// entry = offset:u64 length:u64 largestBlock:u32 crc:u32
//
// A map's output has one entry and one segment for each partition. An entry's
// CRC32C covers its other fields and starts from the partition's number, so a
// reader needs no entry but its own.
var fileMagic = []byte("mrwm\x01\x00\x00\x00")

const entrySize = 24

// indexEnd is where the segments of a file with this many partitions start.
func indexEnd(partitions int) int64 { return int64(len(fileMagic)) + entrySize*int64(partitions) }

func encodeIndex(extents []extent) []byte {
	index := bytes.Clone(fileMagic)
	for partition, e := range extents {
		start := len(index)
		index = binary.LittleEndian.AppendUint64(index, uint64(e.Offset))
		index = binary.LittleEndian.AppendUint64(index, uint64(e.Length))
		index = binary.LittleEndian.AppendUint32(index, uint32(e.LargestBlock))
		index = binary.LittleEndian.AppendUint32(index, crc32.Update(uint32(partition), castagnoli, index[start:]))
	}
	return index
}

func readExtent(file io.ReaderAt, partition int) (extent, error) {
	magic, entry := make([]byte, len(fileMagic)), make([]byte, entrySize)
	_, err := file.ReadAt(magic, 0)
	if err == nil {
		_, err = file.ReadAt(entry, indexEnd(partition))
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return extent{}, err
	}
	e := extent{
		Offset:       int64(binary.LittleEndian.Uint64(entry)),
		Length:       int64(binary.LittleEndian.Uint64(entry[8:])),
		LargestBlock: int(binary.LittleEndian.Uint32(entry[16:])),
	}
	intact := binary.LittleEndian.Uint32(entry[20:]) == crc32.Update(uint32(partition), castagnoli, entry[:20])
	if err != nil || !intact || !bytes.Equal(magic, fileMagic) || e.Offset < 0 || e.Length < 0 || e.LargestBlock < 0 {
		return extent{}, wire.Errorf(wire.ErrCorrupt, "the index has no intact entry for partition %d", partition)
	}
	return e, nil
}
