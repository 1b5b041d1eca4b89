// Package sequence reads and writes Hadoop's SequenceFiles:
//
//	file   = header (record | sync)... | header (sync block)...
//	header = "SEQ" 6 keyClass:text valueClass:text isCompressed:u8 hasBlocks:u8 [codec:text] count:i32 (name:text value:text)... marker:16
//	sync   = -1:i32 marker:16
//	record = size:i32 keySize:i32 key value      size is that of both; with a codec, the value is compressed
//	block  = count:vint 4*(size:vint compressed) they hold the keys' sizes as vints, the keys, the values' sizes and the values
//	text   = size:vint bytes
//
// Integers are big-endian. The format has no checksum of its own, and nothing marks its end.
//
// A run is the records from the start of the file, or from a sync, to the next sync. A piece of a file owns the runs that start in it.
package sequence

import (
	"encoding/binary"
	"io"
	"strings"

	"mrw/wire"
)

const (
	magic      = "SEQ\x06"
	syncEscape = "\xff\xff\xff\xff"
	markerSize = 16
	syncSize   = len(syncEscape) + markerSize

	classPackage = "org.apache.hadoop.io."
	codecPackage = "org.apache.hadoop.io.compress."
	// maxNameSize is Java's own limit on the name of a class.
	maxNameSize = 1<<16 - 1
)

// Header is what a file says of its records.
type Header struct {
	KeyClass, ValueClass Class
	codec                *codec // nil if nothing is compressed
	hasBlocks            bool
	sync                 [syncSize]byte
}

// HasMagic reports whether a file that starts with these bytes is a SequenceFile of any version.
func HasMagic(head []byte) bool {
	return len(head) >= len(magic) && string(head[:3]) == magic[:3] && head[3] <= magic[3]
}

func invalid(format string, args ...any) error { return wire.Errorf(wire.ErrInvalid, format, args...) }

func readHeader(c *cursor) (h Header, err error) {
	c.begin("header")
	switch head, err := c.take(min(int64(len(magic)), c.fileSize)); {
	case err != nil:
		return h, err
	case !HasMagic(head):
		return h, invalid("the file is not a SequenceFile, as it starts with %q: if it is one that was compressed as a whole, decompress it first", head)
	case string(head) != magic:
		return h, invalid("the SequenceFile has version %d, and only version 6 is supported", head[3])
	}
	if h.KeyClass, err = readClass(c, "keys"); err != nil {
		return h, err
	} else if h.ValueClass, err = readClass(c, "values"); err != nil {
		return h, err
	} else if err := h.readCompression(c); err != nil {
		return h, err
	} else if err := skipMetadata(c); err != nil {
		return h, err
	}
	marker, err := c.take(markerSize)
	copy(h.sync[:], syncEscape+string(marker))
	return h, err
}

func readName(c *cursor) (string, error) {
	size, err := c.size()
	if err != nil {
		return "", err
	} else if size > maxNameSize {
		return "", c.damaged("a class has a name of %d bytes", size)
	}
	name, err := c.take(size)
	return string(name), err
}

func readClass(c *cursor, role string) (Class, error) {
	name, err := readName(c)
	if err != nil {
		return 0, err
	}
	short, inPackage := strings.CutPrefix(name, classPackage)
	class, isKnown := classNamed(short)
	if !inPackage || !isKnown {
		return 0, invalid("the SequenceFile's %s are of the Java class %.200q, which is not supported: they can be %s", role, name, strings.Join(classNames[:], ", "))
	}
	return class, nil
}

func (h *Header) readCompression(c *cursor) error {
	flags, err := c.take(2)
	if err != nil {
		return err
	} else if flags[0] > 1 || flags[1] > flags[0] {
		return c.damaged("its flags of compression are %d and %d", flags[0], flags[1])
	} else if h.hasBlocks = flags[1] == 1; flags[0] == 0 {
		return nil
	}
	name, err := readName(c)
	if err != nil {
		return err
	}
	short, inPackage := strings.CutPrefix(name, codecPackage)
	if h.codec = codecNamed(short); !inPackage || h.codec == nil {
		return invalid("the SequenceFile is compressed with %.200q, which is not supported: it can be %s", name, strings.Join(codecNames(false), ", "))
	}
	return nil
}

func skipMetadata(c *cursor) error {
	field, err := c.take(4)
	if err != nil {
		return err
	}
	for range 2 * int64(binary.BigEndian.Uint32(field)) {
		size, err := c.size()
		if err != nil {
			return err
		} else if err := c.advance(size); err != nil {
			return err
		} else if _, err := io.CopyN(io.Discard, c.file, size); err != nil {
			return err
		}
	}
	return nil
}

// appendStart appends all of the header but its marker.
func (h *Header) appendStart(dst []byte) []byte {
	appendName := func(name string) { dst = append(appendVLong(dst, int64(len(name))), name...) }
	dst = append(dst, magic...)
	appendName(classPackage + h.KeyClass.String())
	appendName(classPackage + h.ValueClass.String())
	switch {
	case h.codec == nil:
		return append(dst, 0, 0, 0, 0, 0, 0)
	case h.hasBlocks:
		dst = append(dst, 1, 1)
	default:
		dst = append(dst, 1, 0)
	}
	appendName(codecPackage + h.codec.name)
	return append(dst, 0, 0, 0, 0)
}
