package streaming

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"

	"mrw/jobs/internal/codec"
)

// keyFields is the options of a KeyFieldBasedPartitioner or a KeyFieldBasedComparator.
type keyFields struct {
	separator []byte
	specs     []keySpec
}

// keySpec is one -k.
type keySpec struct {
	first, last      keyPosition // inclusive
	numeric, reverse bool
}

// keyPosition counts from 1. In a last place, field 0 is the end of the key, and char 0 that of the field.
type keyPosition struct{ field, char int }

var keySpecForm = regexp.MustCompile(`^([1-9]\d{0,8})(?:\.([1-9]\d{0,8}))?([nr]*)(?:,([1-9]\d{0,8})(?:\.(\d{1,9}))?([nr]*))?$`)

func readKeyFields(r *propertyReader, property string) *keyFields {
	fields := &keyFields{separator: r.separator("mapreduce.map.output.key.field.separator")}
	number := func(digits string) int {
		n, _ := strconv.Atoi(digits) // what is left out is zero
		return n
	}
	var global string
	for words := strings.Fields(r.text(property, "")); len(words) > 0; words = words[1:] {
		text, isKey := strings.CutPrefix(words[0], "-k")
		if isKey && text == "" && len(words) > 1 {
			words, text = words[1:], words[1]
		}
		if m := keySpecForm.FindStringSubmatch(text); isKey && m != nil {
			spec := keySpec{first: keyPosition{number(m[1]), max(number(m[2]), 1)}, last: keyPosition{number(m[4]), number(m[5])}}
			fields.specs = append(fields.specs, spec.with(m[3]+m[6]))
		} else if text == "-n" || text == "-r" || text == "-nr" || text == "-rn" {
			global += text
		} else {
			r.refuse("%s cannot hold %q: write -n, -r or -k FIELD[.CHAR][nr][,FIELD[.CHAR][nr]]", property, words[0])
		}
	}
	if fields.specs == nil && global != "" {
		fields.specs = []keySpec{{first: keyPosition{1, 1}}}
	}
	for i, spec := range fields.specs {
		if !spec.numeric && !spec.reverse {
			fields.specs[i] = spec.with(global)
		}
	}
	return fields
}

func (s keySpec) with(letters string) keySpec {
	s.numeric = strings.Contains(letters, "n")
	s.reverse = strings.Contains(letters, "r")
	return s
}

// field returns where a field of the key starts and ends, if it has so many.
func (f *keyFields) field(key []byte, number int) (start, end int, found bool) {
	for ; ; number-- {
		length := bytes.Index(key[start:], f.separator)
		if length < 0 {
			return start, len(key), number == 1
		} else if number == 1 {
			return start, start + length, true
		}
		start += length + len(f.separator)
	}
}

// cut returns the bytes that a spec selects. As in Hadoop, a count of chars may run past its field.
func (f *keyFields) cut(key []byte, spec keySpec) (selected []byte, found bool) {
	from, _, found := f.field(key, spec.first.field)
	from += spec.first.char - 1
	if !found || from >= len(key) {
		return nil, false
	}
	to := len(key)
	if start, end, found := f.field(key, spec.last.field); found && spec.last.char == 0 {
		to = end
	} else if found {
		to = min(to, start+spec.last.char)
	}
	return key[from:max(from, to)], true
}

func (f *keyFields) partition(key []byte, count int) int {
	var hash int32
	if f.specs == nil { // then it is the hash of a Java string
		for _, unit := range utf16.Encode(bytes.Runes(key)) {
			hash = 31*hash + int32(unit)
		}
	}
	for _, spec := range f.specs {
		selected, _ := f.cut(key, spec)
		for _, b := range selected {
			hash = 31*hash + int32(int8(b))
		}
	}
	return int(hash&math.MaxInt32) % count
}

// appendOrder appends bytes that compare as the comparator would compare the keys.
// No spec's bytes are a prefix of another's, so inverting them reverses their order.
func (f *keyFields) appendOrder(dst, key []byte) []byte {
	for _, spec := range f.specs {
		start := len(dst)
		switch selected, found := f.cut(key, spec); {
		case !found:
			dst = append(dst, 0)
		case spec.numeric:
			dst = appendNumber(dst, selected)
		default:
			dst = append(dst, 1)
			for _, b := range selected {
				dst = append(dst, b)
				if b == 0 {
					dst = append(dst, 1)
				}
			}
			dst = append(dst, 0, 0)
		}
		if spec.reverse {
			codec.Flip(dst[start:])
		}
	}
	return dst
}

// appendNumber reads [-]digits[.digits] from the start of text, and takes what has none for zero.
func appendNumber(dst, text []byte) []byte {
	const negative, zero, positive = 1, 2, 3
	text, isNegative := bytes.CutPrefix(text, []byte("-"))
	whole, text := cutDigits(bytes.TrimLeft(text, "0"))
	var fraction []byte
	if text, hasPoint := bytes.CutPrefix(text, []byte(".")); hasPoint {
		fraction, _ = cutDigits(text)
		fraction = bytes.TrimRight(fraction, "0")
	}
	if cmp.Or(len(whole), len(fraction)) == 0 {
		return append(dst, zero)
	}
	sign := len(dst)
	dst = binary.BigEndian.AppendUint32(append(dst, positive), uint32(len(whole)))
	dst = append(append(append(dst, whole...), fraction...), 0)
	if isNegative {
		codec.Flip(dst[sign:])
		dst[sign] = negative
	}
	return dst
}

func cutDigits(text []byte) (digits, rest []byte) {
	rest = bytes.TrimLeft(text, "0123456789")
	return text[:len(text)-len(rest)], rest
}
