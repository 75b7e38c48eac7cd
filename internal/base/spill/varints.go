package spill

import "time"

// Varints is what binary.AppendUvarint made. Having been written by this program, it is trusted.
type Varints []byte

// Next takes one off the front. Most are times.
func (v *Varints) Next() time.Duration {
	data := *v
	value, i := uint64(data[0]&0x7f), 1
	for ; data[i-1] >= 0x80; i++ {
		value |= uint64(data[i]&0x7f) << (7 * i & 63)
	}
	*v = data[i:]
	return time.Duration(value)
}
