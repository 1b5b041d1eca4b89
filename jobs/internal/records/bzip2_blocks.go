package records

import (
	"compress/bzip2"
	"encoding/binary"
	"errors"
	"io"
	"regexp"
)

// Sizes are in bits. Only a stream starts on a byte, and nothing gives a block's length.
//
//	stream = "BZh" level:8 block... endMagic:48 checksum:32 padding
//	block  = blockMagic:48 checksum:32 randomized:1 origin:24 ranges:16 ...
//
// A block's checksum covers its content. A stream's covers those of its blocks, so no piece can check it.
// Each bit of ranges says whether the block has any of 16 byte values.
const (
	bzip2BlockMagic = 0x314159265359
	bzip2EndMagic   = 0x177245385090
	bzip2HeaderSize = 32
	bzip2EndSize    = 48 + 32
	bzip2LastRange  = bzip2HeaderSize + 48 + 32 + 1 + 24 + 15 // in the first block
)

var bzip2Header = regexp.MustCompile(`^BZh[1-9]`)

func isBzip2(in Input) (bool, error) {
	head, err := in.bytesAt(0, maxHeaderSize)
	return bzip2Header.Match(head), err
}

// bzip2LacksUTF16Mark reports whether the first block has no byte from 0xf0 up.
func bzip2LacksUTF16Mark(stored []byte) bool {
	return bzip2Magic.Match(stored) && len(stored) > bzip2LastRange/8 && stored[bzip2LastRange/8]<<(bzip2LastRange%8)&0x80 == 0
}

// magicAt returns the 48 bits that start up to 16 bits into data, which must have 8 bytes.
func magicAt(data []byte, bit bitOffset) uint64 { return binary.BigEndian.Uint64(data) << bit >> 16 }

func indexBzip2Block(data []byte) bitOffset {
	for i := 0; i+8 <= len(data); i++ {
		for bit := range bitOffset(8) {
			if magicAt(data[i:], bit) == bzip2BlockMagic {
				return bitsIn(int64(i)) + bit
			}
		}
	}
	return noBlock
}

// bzip2Blocks finds the blocks of a file one after another, each where the last one ends.
type bzip2Blocks struct {
	file     *compressedFile
	bit      bitOffset // how much of the file's next byte is consumed
	inStream bool
}

func readBzip2Blocks(file *compressedFile) io.Reader {
	b := &bzip2Blocks{file: file, bit: file.start % 8, inStream: file.start > 0}
	return &concatenation{next: b.next}
}

func (b *bzip2Blocks) next() (io.Reader, error) {
	for {
		head, err := peek(b.file.Reader, 8)
		switch {
		case err != nil:
		case !b.inStream && bzip2Header.Match(head):
			err, b.inStream = b.skip(bzip2HeaderSize), true
		case b.inStream && magicAt(head, b.bit) == bzip2BlockMagic:
			return b.decode(), b.file.checkStop(b.bit)
		case b.inStream && magicAt(head, b.bit) == bzip2EndMagic:
			err = b.endStream()
		default:
			err = errNoBzip2Magic
		}
		if err != nil {
			return nil, err
		}
	}
}

var errNoBzip2Magic = bzip2.StructuralError("bad magic value")

func (b *bzip2Blocks) skip(bits bitOffset) error {
	bits += b.bit
	b.bit = bits % 8
	_, err := b.file.Discard(int(bits / 8))
	return noEOF(err)
}

// endStream returns [io.EOF] after the last.
func (b *bzip2Blocks) endStream() error {
	b.inStream = false
	if err := b.skip(bzip2EndSize + (8-b.bit)%8); err != nil {
		return err
	}
	err := skipFinalZeros(b.file.Reader)
	if errors.Is(err, io.EOF) && b.file.stop != noBlock {
		return ErrWrongGuess
	}
	return err
}

// decode gives one block to a decoder, as if a stream started with it. A decoder has read all of a
// block before it returns any content, and not a byte more. That shows where the block ends.
func (b *bzip2Blocks) decode() io.Reader {
	source := &shiftedBlock{file: b.file, header: "BZh9", shift: uint8(b.bit)}
	content := bzip2.NewReader(source)
	return readerFunc(func(p []byte) (int, error) {
		n, err := content.Read(p)
		source.ended = true
		if !errors.Is(err, errBlockEnd) {
			return n, noEOF(err)
		}
		_, _ = b.file.Discard(source.next - 1) // which are in the buffer
		if err := b.skipToMagic(); err != nil {
			return n, err
		}
		return n, io.EOF
	})
}

// skipToMagic consumes what is left of a block, which is from one to eight bits.
func (b *bzip2Blocks) skipToMagic() error {
	head, err := peek(b.file.Reader, 8)
	if err != nil {
		return err
	}
	for bits := bitOffset(1); bits <= 8; bits++ {
		if magic := magicAt(head, b.bit+bits); magic == bzip2BlockMagic || magic == bzip2EndMagic {
			return b.skip(bits)
		}
	}
	return errNoBzip2Magic
}

// errBlockEnd stops a decoder that has verified a block's checksum, and asks for the next magic number.
var errBlockEnd = errors.New("the end of the block")

// shiftedBlock reads a stream's header, and then a file from some bits into its next byte.
type shiftedBlock struct {
	file     *compressedFile
	header   string
	shift    uint8
	buffered []byte // in the file's buffer, and not yet consumed
	next     int    // in buffered
	ended    bool
}

func (s *shiftedBlock) ReadByte() (b byte, err error) {
	switch {
	case s.ended:
		return 0, errBlockEnd
	case s.header != "":
		b, s.header = s.header[0], s.header[1:]
		return b, nil
	case s.next+1 >= len(s.buffered):
		_, _ = s.file.Discard(s.next) // which are in the buffer
		if _, err := peek(s.file.Reader, 2); err != nil {
			return 0, err
		}
		s.buffered, _ = s.file.Peek(s.file.Buffered())
		s.next = 0
	}
	s.next++
	return s.buffered[s.next-1]<<s.shift | s.buffered[s.next]>>(8-s.shift), nil
}

// Read is there for the decoder's signature. It uses ReadByte.
func (s *shiftedBlock) Read([]byte) (int, error) { return 0, errors.ErrUnsupported }
