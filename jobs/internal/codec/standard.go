package codec

import (
	"math/big"
	"net/netip"
	"unsafe"
)

// addressCoder orders as [netip.Addr.Compare] does:
//
//	address = size:u8 bytes zone:string
var addressCoder = coder{
	encode: func(dst []byte, value unsafe.Pointer, _ int) []byte {
		address := *(*netip.Addr)(value)
		all, size := address.As16(), address.BitLen()/8
		return appendText(append(append(dst, byte(size)), all[len(all)-size:]...), []byte(address.Zone()))
	},
	decode: func(in *reader, value unsafe.Pointer) {
		address, _ := netip.AddrFromSlice(in.next(int64(in.byte()))) // with no bytes it is the zero address
		*(*netip.Addr)(value) = address.WithZone(string(in.text()))
	},
}

// bigIntCoder is for keys. If the number is negative, so is the size, and the bytes are flipped:
//
//	number = size:integer bytes
var bigIntCoder = coder{
	encode: func(dst []byte, value unsafe.Pointer, _ int) []byte {
		n := (*big.Int)(value)
		magnitude := n.Bytes()
		if n.Sign() < 0 {
			Flip(magnitude)
		}
		return append(appendInt(dst, int64(n.Sign()*len(magnitude))), magnitude...)
	},
	decode: func(in *reader, value unsafe.Pointer) {
		if n, size := (*big.Int)(value), in.int(); size >= 0 {
			n.SetBytes(in.next(size))
		} else {
			n.Neg(n.SetBytes(Flip(append([]byte(nil), in.next(-size)...))))
		}
	},
}
