package records

import (
	"bytes"
	"hash/crc32"
	"math/bits"
	"slices"
)

// packBzip2 writes a stream with a block for each text that is not empty. Go has no
// writer of bzip2, and its own program writes no blocks as small as these tests need.
func packBzip2(texts ...string) string {
	w := bitWriter{data: []byte("BZh1")}
	var combined uint32
	for _, text := range texts {
		if text != "" {
			checksum := bzip2Checksum(text)
			combined = bits.RotateLeft32(combined, 1) ^ checksum
			w.write(bzip2BlockMagic, 48)
			w.write(uint64(checksum), 32)
			w.writeBlock(shortenRuns(text))
		}
	}
	w.write(bzip2EndMagic, 48)
	w.write(uint64(combined), 32)
	return string(w.data)
}

type bitWriter struct {
	data []byte
	free int // bits in the last byte
}

func (w *bitWriter) write(value uint64, size int) {
	for size--; size >= 0; size-- {
		if w.free == 0 {
			w.data, w.free = append(w.data, 0), 8
		}
		w.free--
		w.data[len(w.data)-1] |= byte(value>>size&1) << w.free
	}
}

// bzip2Checksum is gzip's, with the bits in the other order.
func bzip2Checksum(text string) uint32 {
	reversed := []byte(text)
	for i, b := range reversed {
		reversed[i] = bits.Reverse8(b)
	}
	return bits.Reverse32(crc32.ChecksumIEEE(reversed))
}

// shortenRuns writes four equal bytes and then the count of further ones.
func shortenRuns(text string) (short []byte) {
	for text != "" {
		run := 1
		for run < min(len(text), 255) && text[run] == text[0] {
			run++
		}
		if short = append(short, text[:min(run, 4)]...); run >= 4 {
			short = append(short, byte(run-4))
		}
		text = text[run:]
	}
	return short
}

func (w *bitWriter) writeBlock(data []byte) {
	last, origin := burrowsWheeler(data)
	w.write(uint64(origin), 1+24)
	used := slices.Compact(slices.Sorted(slices.Values(data)))
	var ranges uint64
	var values [16]uint64
	for _, b := range used {
		ranges |= 0x8000 >> (b / 16)
		values[b/16] |= 0x8000 >> (b % 16)
	}
	w.write(ranges, 16)
	for _, inRange := range values {
		if inRange != 0 {
			w.write(inRange, 16)
		}
	}
	w.writeSymbols(append(moveToFront(last, used), len(used)+1), len(used)+2)
}

func burrowsWheeler(data []byte) (last []byte, origin int) {
	size, twice := len(data), slices.Concat(data, data)
	rotations := make([]int, size)
	for i := range rotations {
		rotations[i] = i
	}
	slices.SortFunc(rotations, func(a, b int) int { return bytes.Compare(twice[a:a+size], twice[b:b+size]) })
	for _, start := range rotations {
		last = append(last, twice[start+size-1])
	}
	return last, slices.Index(rotations, 0)
}

// moveToFront gives each byte's rank plus one. The symbols 0 and 1 count the bytes of rank zero, in bijective base 2.
func moveToFront(data, used []byte) (symbols []int) {
	order, run := slices.Clone(used), 0
	endRun := func() {
		for ; run > 0; run = (run - 1) / 2 {
			symbols = append(symbols, (run-1)%2)
		}
	}
	for _, b := range data {
		rank := bytes.IndexByte(order, b)
		if rank == 0 {
			run++
			continue
		}
		endRun()
		symbols = append(symbols, rank+1)
		copy(order[1:], order[:rank])
		order[0] = b
	}
	endRun()
	return symbols
}

// writeSymbols uses the flattest Huffman code, for both of the tables that a block must have.
func (w *bitWriter) writeSymbols(symbols []int, alphabet int) {
	size := bits.Len(uint(alphabet - 1))
	shorter, selectors := 1<<size-alphabet, (len(symbols)+49)/50
	w.write(2, 3)
	w.write(uint64(selectors), 15)
	w.write(0, selectors)
	for range 2 {
		w.write(uint64(size-min(shorter, 1)), 5)
		for symbol := range alphabet {
			if symbol == shorter && shorter > 0 {
				w.write(0b10, 2) // a bit longer
			}
			w.write(0, 1)
		}
	}
	for _, symbol := range symbols {
		if symbol < shorter {
			w.write(uint64(symbol), size-1)
		} else {
			w.write(uint64(symbol+shorter), size)
		}
	}
}
