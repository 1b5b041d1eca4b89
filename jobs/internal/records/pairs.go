package records

import "bytes"

// Pairs that one step keeps for another are stored as lines, so that they split
// and sample as text does:
//
//	line = '=' key TAB value LF
//
// In the key and the value, a TAB, LF, CR or ESC is written as ESC and then the
// byte plus 0x40. The '=' keeps a key from passing for a byte order mark. Such
// files last only as long as their job.
const escape = 0x1b

// AppendPair appends the line of a pair.
func AppendPair(dst, key, value []byte) []byte {
	dst = appendEscaped(append(dst, '='), key)
	dst = appendEscaped(append(dst, '\t'), value)
	return append(dst, '\n')
}

func appendEscaped(dst, data []byte) []byte {
	for _, b := range data {
		if b == '\t' || b == '\n' || b == '\r' || b == escape {
			dst, b = append(dst, escape), b+0x40
		}
		dst = append(dst, b)
	}
	return dst
}

// CutPair takes apart a line, which it overwrites.
func CutPair(line []byte) (key, value []byte, ok bool) {
	line, marked := bytes.CutPrefix(line, []byte{'='})
	key, value, separated := bytes.Cut(line, []byte{'\t'})
	return unescape(key), unescape(value), marked && separated
}

func unescape(data []byte) []byte {
	plain := data[:0]
	for i := 0; i < len(data); i++ {
		b := data[i]
		if b == escape && i+1 < len(data) {
			i++
			b = data[i] - 0x40
		}
		plain = append(plain, b)
	}
	return plain
}
