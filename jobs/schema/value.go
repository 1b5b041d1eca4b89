package schema

import (
	"cmp"
	"hash/maphash"
	"math"
	"math/big"
	"math/bits"
	"slices"
	"strings"
	"unsafe"
)

// Value is a null, an integer, a float, text, or a list of items. Its column's [Type] says what it stands for.
// The zero Value is null. A method that asks for what a value does not hold returns zero.
type Value struct {
	_ [0]func() // == would compare addresses
	// An integer of 64 bits or a float has the address of a sentinel, and its bits in n. For all
	// others, n has the shape in its top byte, and the length of what the pointer leads to below it.
	pointer unsafe.Pointer
	n       int64
}

// Row has a value for each column.
type Row []Value

type shape uint8

// Shapes sort in this order, so nulls come last.
const (
	intShape shape = iota + 1
	bigShape
	floatShape
	textShape
	itemsShape
	nullShape
)

const (
	shapeShift = 56
	lengthMask = 1<<shapeShift - 1
)

// sentinels are used only for their addresses.
var sentinels struct{ integer, float, empty byte }

func (v Value) shape() shape {
	switch v.pointer {
	case nil:
		return nullShape
	case unsafe.Pointer(&sentinels.integer):
		return intShape
	case unsafe.Pointer(&sentinels.float):
		return floatShape
	}
	return shape(v.n >> shapeShift)
}

func pointing(s shape, pointer unsafe.Pointer, length int) Value {
	if length == 0 {
		pointer = unsafe.Pointer(&sentinels.empty)
	}
	return Value{pointer: pointer, n: int64(s)<<shapeShift | int64(length)}
}

// IntValue returns an integer.
func IntValue(n int64) Value { return Value{pointer: unsafe.Pointer(&sentinels.integer), n: n} }

// UintValue returns an integer.
func UintValue(n uint64) Value {
	if n > math.MaxInt64 {
		return BigValue(new(big.Int).SetUint64(n))
	}
	return IntValue(int64(n))
}

// BigValue returns an integer. The caller must not change n afterwards.
func BigValue(n *big.Int) Value {
	if n.IsInt64() {
		return IntValue(n.Int64())
	}
	return pointing(bigShape, unsafe.Pointer(n), 1)
}

// BoolValue returns the integer 0 or 1.
func BoolValue(b bool) Value {
	if b {
		return IntValue(1)
	}
	return IntValue(0)
}

// FloatValue returns a float.
func FloatValue(x float64) Value {
	return Value{pointer: unsafe.Pointer(&sentinels.float), n: int64(math.Float64bits(x))}
}

// TextValue returns text.
func TextValue(text string) Value {
	return pointing(textShape, unsafe.Pointer(unsafe.StringData(text)), len(text))
}

// ItemsValue returns a list, a map or a struct. The caller must not change the items afterwards.
func ItemsValue(items []Value) Value {
	return pointing(itemsShape, unsafe.Pointer(unsafe.SliceData(items)), len(items))
}

// IsNull reports whether the value is missing.
func (v Value) IsNull() bool { return v.pointer == nil }

// Int returns an integer, and whether the value is one that fits.
func (v Value) Int() (int64, bool) {
	if v.pointer == unsafe.Pointer(&sentinels.integer) {
		return v.n, true
	}
	return 0, false
}

// Big returns an integer of any size, which the caller must not change.
func (v Value) Big() *big.Int {
	if v.shape() == bigShape {
		return (*big.Int)(v.pointer)
	}
	n, _ := v.Int()
	return big.NewInt(n)
}

// Float returns a float.
func (v Value) Float() float64 {
	if v.pointer == unsafe.Pointer(&sentinels.float) {
		return math.Float64frombits(uint64(v.n))
	}
	return 0
}

// Text returns text.
func (v Value) Text() string {
	if v.shape() != textShape {
		return ""
	}
	return unsafe.String((*byte)(v.pointer), v.n&lengthMask)
}

// Items returns the items of a list, a map or a struct, which the caller must not change.
func (v Value) Items() []Value {
	if v.shape() != itemsShape || v.n&lengthMask == 0 {
		return nil
	}
	return unsafe.Slice((*Value)(v.pointer), v.n&lengthMask)
}

// Clone returns a value that shares no memory with others, and so keeps none of theirs alive.
func (v Value) Clone() Value {
	switch v.shape() {
	case textShape:
		return TextValue(strings.Clone(v.Text()))
	case itemsShape:
		items := slices.Clone(v.Items())
		for i, item := range items {
			items[i] = item.Clone()
		}
		return ItemsValue(items)
	default:
		return v
	}
}

// Compare orders two values of one type as SQL does: NaN equals itself and follows all other floats, and null comes last.
func Compare(a, b Value) int {
	switch s, other := a.shape(), b.shape(); {
	case s == intShape && other == intShape:
		return cmp.Compare(a.n, b.n)
	case s <= bigShape && other <= bigShape:
		return a.Big().Cmp(b.Big())
	case s != other:
		return cmp.Compare(s, other)
	case s == floatShape:
		return cmp.Compare(-b.Float(), -a.Float()) // which puts NaN first
	case s == textShape:
		return strings.Compare(a.Text(), b.Text())
	default:
		return slices.CompareFunc(a.Items(), b.Items(), Compare)
	}
}

// Equal reports whether [Compare] gives zero.
func Equal(a, b Value) bool {
	const oneByte = int64(textShape)<<shapeShift | 1
	switch {
	case a.n != b.n || a.shape() != textShape || b.shape() != textShape:
		return a.pointer == b.pointer && a.n == b.n || Compare(a, b) == 0
	case a.n == oneByte:
		return *(*byte)(a.pointer) == *(*byte)(b.pointer)
	}
	return a.Text() == b.Text()
}

// Hash mixes the value into a hash, which is the same for equal values within one process. Its high bits are the best.
func (v Value) Hash(hash uint64) uint64 {
	const golden = 0x9e3779b97f4a7c15
	n := uint64(v.n)
	switch v.shape() {
	case intShape, nullShape:
	case textShape:
		if text := v.Text(); len(text) == 1 {
			n = uint64(text[0])
		} else {
			n = maphash.String(hashSeed, text)
		}
	default:
		n = maphash.Bytes(hashSeed, v.AppendKey(make([]byte, 0, 64)))
	}
	return (bits.RotateLeft64(hash, 32) ^ n ^ n>>32) * golden
}

var hashSeed = maphash.MakeSeed()

// Size is about how many bytes a [Value.Clone] takes.
func (v Value) Size() int {
	size := int(unsafe.Sizeof(v)) + len(v.Text())
	for _, item := range v.Items() {
		size += item.Size()
	}
	return size
}

// Range is what is known of a column's values in some rows. The zero Range knows nothing.
type Range struct {
	// Min and Max bound the values that are neither null nor NaN. Each is null if it is not known.
	Min, Max          Value
	NoNulls, AllNulls bool
}

// RangeOf returns the range of rows that all have this value.
func RangeOf(v Value) Range { return Range{Min: v, Max: v, NoNulls: !v.IsNull(), AllNulls: v.IsNull()} }
