package schema

import (
	"encoding/binary"
	"errors"
	"math"
	"math/big"
	"math/bits"
	"strings"

	"mrw/jobs/internal/codec"
)

// A value's encoding sorts as [Compare] does, and no other value's starts with it. If the
// integer is negative, it is ^n that has the length, and the bytes after the first are flipped.
//
//	integer = 0x20+length byte...  |  0x1f-length byte...     of 64 bits
//	big     = 0x30 length:u32 byte...  |  0x10 length:u32 byte...
//	float   = 0x40 u64
//	text    = 0x50 (byte | 0x00 0xff)... 0x00 0x00
//	items   = 0x60 value... 0x00
//	null    = 0x70
const (
	negativeBigTag = 0x10
	integerTag     = 0x20
	bigTag         = 0x30
	floatTag       = 0x40
	textTag        = 0x50
	itemsTag       = 0x60
	nullTag        = 0x70
)

// AppendKey appends bytes that sort as the value does, and are the same for values that are equal.
func (v Value) AppendKey(dst []byte) []byte { return v.encode(dst, true) }

func (v Value) encode(dst []byte, isKey bool) []byte {
	switch v.shape() {
	case intShape:
		sign := v.n >> 63
		length := (bits.Len64(uint64(v.n^sign)) + 7) / 8
		dst = binary.BigEndian.AppendUint64(append(dst, integerTag+(byte(length)^byte(sign))), uint64(v.n)<<(64-8*length))
		return dst[:len(dst)-8+length]
	case bigShape:
		return appendBig(dst, v.Big())
	case floatShape:
		x := v.Float()
		if isKey && math.IsNaN(x) {
			x = math.NaN()
		} else if isKey && x == 0 {
			x = 0
		}
		n := math.Float64bits(x)
		return binary.BigEndian.AppendUint64(append(dst, floatTag), n^(uint64(int64(n)>>63)|1<<63))
	case textShape:
		text := v.Text()
		if hasNUL(text) {
			text = strings.ReplaceAll(text, "\x00", "\x00\xff")
		}
		return append(append(append(dst, textTag), text...), 0, 0)
	case itemsShape:
		dst = append(dst, itemsTag)
		for _, item := range v.Items() {
			dst = item.encode(dst, isKey)
		}
		return append(dst, 0)
	default:
		return append(dst, nullTag)
	}
}

func hasNUL(text string) bool {
	if len(text) == 1 {
		return text[0] == 0
	}
	return strings.IndexByte(text, 0) >= 0
}

func appendBig(dst []byte, n *big.Int) []byte {
	if n.Sign() >= 0 {
		digits := n.Bytes()
		return append(binary.BigEndian.AppendUint32(append(dst, bigTag), uint32(len(digits))), digits...)
	}
	start := len(dst)
	dst = appendBig(dst, new(big.Int).Not(n))
	codec.Flip(dst[start:])
	dst[start] = negativeBigTag
	return dst
}

var errMalformed = errors.New("the encoding of a row is damaged")

// decoder has what is left of an encoding. The text of its values is part of that.
type decoder struct {
	rest   string
	failed bool
}

func (d *decoder) take(n int) (taken string) {
	if n < 0 || n > len(d.rest) {
		d.rest, d.failed = "", true
		return strings.Repeat("\x00", min(max(n, 0), 8))
	}
	taken, d.rest = d.rest[:n], d.rest[n:]
	return taken
}

// number appends the next bytes to the low end of n.
func (d *decoder) number(n uint64, length int) uint64 {
	for _, b := range []byte(d.take(length)) {
		n = n<<8 | uint64(b)
	}
	return n
}

func (d *decoder) value() Value {
	switch tag := d.take(1)[0]; {
	case integerTag <= tag && tag <= integerTag+8:
		return IntValue(int64(d.number(0, int(tag-integerTag))))
	case integerTag-9 <= tag && tag < integerTag:
		return IntValue(int64(d.number(math.MaxUint64, int(integerTag-1-tag))))
	case tag == bigTag:
		return BigValue(new(big.Int).SetBytes([]byte(d.take(int(d.number(0, 4))))))
	case tag == negativeBigTag:
		n := new(big.Int).SetBytes(codec.Flip([]byte(d.take(int(^uint32(d.number(0, 4)))))))
		return BigValue(n.Not(n))
	case tag == floatTag:
		n := d.number(0, 8)
		return FloatValue(math.Float64frombits(n ^ (uint64(int64(^n)>>63) | 1<<63)))
	case tag == textTag:
		text := d.take(strings.Index(d.rest, "\x00\x00"))
		if d.take(2); hasNUL(text) {
			text = strings.ReplaceAll(text, "\x00\xff", "\x00")
		}
		return TextValue(text)
	case tag == itemsTag:
		var items []Value
		for d.rest != "" && d.rest[0] != 0 {
			items = append(items, d.value())
		}
		d.take(1)
		return ItemsValue(items)
	default:
		d.failed = d.failed || tag != nullTag
		return Value{}
	}
}

// AppendEncoded appends the values that [Row.AppendBinary] has written, or those of several keys in a row.
func (r Row) AppendEncoded(encoded string) (Row, error) {
	d := decoder{rest: encoded}
	for d.rest != "" {
		r = append(r, d.value())
	}
	if d.failed {
		return r, errMalformed
	}
	return r, nil
}

// AppendBinary implements [encoding.BinaryAppender].
func (r Row) AppendBinary(dst []byte) ([]byte, error) {
	for _, v := range r {
		dst = v.encode(dst, false)
	}
	return dst, nil
}

// MarshalBinary lets a row be a value in the shuffle.
func (r Row) MarshalBinary() ([]byte, error) { return r.AppendBinary(make([]byte, 0, 16*len(r))) }

// UnmarshalBinary implements [encoding.BinaryUnmarshaler].
func (r *Row) UnmarshalBinary(data []byte) (err error) {
	*r, err = make(Row, 0, min(len(data)/4, 16)).AppendEncoded(string(data))
	return err
}
