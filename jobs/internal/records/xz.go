package records

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math/bits"

	"github.com/ulikunitz/xz"
	"github.com/ulikunitz/xz/lzma"

	"mrw/wire"
)

// stream = magic:6 0:1 checkType:1 crc:4 block... index footer:12
// block  = header chunk... padding check
// header = size:1 flags:1 [storedSize:uvarint] [contentSize:uvarint] filter... padding crc:4
// filter = id:uvarint size:uvarint properties; those of LZMA2 are the window, in one byte
// index  = 0:1 count:uvarint (storedSize:uvarint contentSize:uvarint)... padding crc:4
//
// All padding, that between streams too, is zeros up to a multiple of four bytes.
const (
	xzMagic     = "\xfd7zXZ\x00"
	lzma2Filter = 0x21
)

var xzFilters = map[uint64]string{3: "delta", 4: "x86", 5: "powerpc", 6: "ia64", 7: "arm", 8: "armthumb", 9: "sparc", 10: "arm64", 11: "riscv"}

func readXZ(file *compressedFile) io.Reader {
	return members(file, skipXZPadding, func() (io.Reader, error) {
		head, err := peek(file.Reader, xz.HeaderLen)
		if err != nil {
			return nil, err
		}
		stream := &xzStream{file: file}
		if checkType := head[7] & 0xf; checkType > 0 {
			stream.checkSize = 4 << ((checkType - 1) / 3)
		}
		stored := &concatenation{current: exactly(file, xz.HeaderLen), next: stream.next}
		return xz.ReaderConfig{DictCap: lzma.MinDictCap, SingleStream: true}.NewReader(bufio.NewReader(stored))
	})
}

func skipXZPadding(r *bufio.Reader) error {
	count, err := skipZeros(r)
	if count%4 != 0 {
		return errors.New("its padding is not a multiple of four bytes")
	}
	return err
}

// xzStream passes a stream to the decoder, which verifies it. By itself the decoder would allocate
// any window, and would take a file that is cut short between two blocks for a whole one.
type xzStream struct {
	file      *compressedFile
	checkSize int64
	blocks    int
	ended     bool
}

// next returns a block, or the index with the footer.
func (s *xzStream) next() (io.Reader, error) {
	if s.ended {
		return nil, io.EOF
	}
	header, err := peek(s.file.Reader, 1)
	if err != nil {
		return nil, err
	} else if header[0] == 0 {
		s.ended = true
		return s.index()
	}
	if header, err = peek(s.file.Reader, 4*(int(header[0])+1)); err != nil {
		return nil, err
	}
	header = bytes.Clone(header)
	if err := s.fitWindow(header); err != nil {
		return nil, err
	}
	_, _ = s.file.Discard(len(header)) // which are in the buffer
	s.blocks++
	var stored int64
	return io.MultiReader(bytes.NewReader(header), blocks(s.file.Reader, func(r *bufio.Reader) (block, error) {
		chunk, err := peekLZMA2Chunk(r)
		if stored += chunk.stored; chunk.last {
			chunk.stored += -stored&3 + s.checkSize
		}
		return chunk, err
	})), nil
}

func (s *xzStream) index() (io.Reader, error) {
	var index []byte
	for range 2 + 2*s.blocks {
		number, err := binary.ReadUvarint(s.file)
		if err != nil {
			return nil, noEOF(err)
		}
		index = binary.AppendUvarint(index, number)
	}
	return io.MultiReader(bytes.NewReader(index), exactly(s.file, int64(-len(index)&3+4+12))), nil
}

// fitWindow lowers the window in a block's header to what the block needs.
func (s *xzStream) fitWindow(header []byte) error {
	fields, crc := header[:len(header)-4], header[len(header)-4:]
	rest := bytes.NewBuffer(fields[2:])
	var filter uint64
	var err error
	for range 1 + bits.OnesCount8(fields[1]&0xc0) { // each of these flags puts a size before it
		filter, err = binary.ReadUvarint(rest)
	}
	switch {
	case err != nil || rest.Len() == 0 || filter == lzma2Filter && rest.Len() < 2 || crc32.ChecksumIEEE(fields) != binary.LittleEndian.Uint32(crc):
		return errors.New("a block's header is invalid")
	case filter != lzma2Filter:
		return wire.Errorf(wire.ErrInvalid, "the file uses xz's filter %s, and only LZMA2 alone is read: %s",
			cmp.Or(xzFilters[filter], fmt.Sprintf("%#x", filter)), decompressFirst)
	}
	code := &rest.Bytes()[1]
	window, err := lzma.DecodeDictCap(*code)
	if err == nil {
		window, err = s.file.neededWindow(window, len(header), peekLZMA2Chunk)
	}
	if err != nil {
		return err
	}
	*code = lzma.EncodeDictCap(window)
	binary.LittleEndian.PutUint32(crc, crc32.ChecksumIEEE(fields))
	window, _ = lzma.DecodeDictCap(*code) // rounded up
	return s.file.makeRoom(window)
}

// chunk = 0:1, which is the last
//
//	| (1|2):1 size:u16 content
//	| control:1 contentSize:u16 storedSize:u16 [properties:1] data
//
// Sizes are big-endian, and one less than what they count. A control byte is at least 0x80, has
// five more bits of the content's size, and from 0xc0 on announces properties.
func peekLZMA2Chunk(r *bufio.Reader) (block, error) {
	head, err := peek(r, 5) // even the last has an index after it
	if err != nil {
		return block{}, err
	}
	control, size := int64(head[0]), int64(binary.BigEndian.Uint16(head[1:]))+1
	switch {
	case control == 0:
		return block{stored: 1, last: true}, nil
	case control <= 2:
		return block{stored: 3 + size, content: size}, nil
	case control < 0x80:
		return block{}, errors.New("a chunk's header is invalid")
	}
	return block{stored: 5 + control>>6&1 + int64(binary.BigEndian.Uint16(head[3:])) + 1, content: control&0x1f<<16 + size}, nil
}
