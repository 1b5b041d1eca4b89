package records

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"

	"github.com/klauspost/compress/zstd"
)

// pzstd    = (pzstdMagic:8 frameSize:u32 frame)...
// seekable = frame... skippable; the last ends with frameCount:u32 flags:1 seekableMagic:4
const (
	pzstdMagic         = "\x50" + skippableMagic + "\x04\x00\x00\x00"
	pzstdHeaderSize    = 12
	seekableMagic      = "\xb1\xea\x92\x8f"
	seekableFooterSize = 9
)

// maxFirstFrame bounds the search for a second frame in a file that does not say whether it has one.
const maxFirstFrame = 8 << 20

// hasZstdFrames reports whether a file has several frames, other than skippable ones.
func hasZstdFrames(in Input) (bool, error) {
	head, err := in.bytesAt(0, pzstdHeaderSize)
	if err != nil || len(head) < pzstdHeaderSize {
		return false, err
	} else if bytes.HasPrefix(head, []byte(pzstdMagic)) {
		next, err := in.bytesAt(pzstdHeaderSize+int64(binary.LittleEndian.Uint32(head[len(pzstdMagic):])), pzstdHeaderSize)
		if err != nil || bytes.HasPrefix(next, []byte(pzstdMagic)) {
			return err == nil, err
		}
	}
	footer, err := in.bytesAt(in.FileSize-seekableFooterSize, seekableFooterSize)
	if err != nil {
		return false, err
	} else if bytes.HasSuffix(footer, []byte(seekableMagic)) && binary.LittleEndian.Uint32(footer) > 1 {
		return true, nil
	}
	in.FileSize = min(in.FileSize, maxFirstFrame)
	file := newCompressedFile(in.Stored, 0, noBlock, in.Heap)
	return reachesSecondFrame(file.Reader), file.err
}

// reachesSecondFrame passes the first frame without decoding it. Damage is for the file's reader to report.
func reachesSecondFrame(r *bufio.Reader) bool {
	header, err := nextZstdHeader(r)
	if err != nil {
		return false
	}
	_, _ = r.Discard(header.HeaderSize) // which are in the buffer
	if _, err = io.Copy(io.Discard, blocks(r, peekZstdBlock)); err == nil && header.HasCheckSum {
		_, err = r.Discard(4)
	}
	if err == nil {
		_, err = nextZstdHeader(r)
	}
	return err == nil
}

// nextZstdHeader consumes skippable frames, and peeks at the header after them.
func nextZstdHeader(r *bufio.Reader) (header zstd.Header, err error) {
	for err == nil {
		head, _ := r.Peek(zstd.HeaderMaxSize) // Decode says if it is too short
		if !isSkippable(head) {
			err = header.Decode(head)
			break
		}
		_, err = skipFrame(r)
	}
	return header, err
}

func indexZstdFrame(data []byte) bitOffset { return indexHeader(data, zstdMagic, isZstdHeader) }

// isZstdHeader checks more than the magic number, which random data has once in 4 GiB.
func isZstdHeader(head []byte) bool {
	var h zstd.Header
	return h.Decode(head) == nil && h.DictionaryID == 0 && h.WindowSize <= largestWindow &&
		h.FirstBlock.OK && h.FirstBlock.CompressedSize <= minWindow
}
