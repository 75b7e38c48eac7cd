package index

import (
	"crypto/sha256"
	"encoding/binary"
	"hash/crc32"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/metrics"
)

const (
	magic         = "WAITINDX"
	formatVersion = 1
	// maxFileSize has room for ten million rows.
	maxFileSize = 256 << 20
)

// header says what a file's totals were made from.
type header struct {
	Magic   [len(magic)]byte
	Version uint32
	// Rules and Digest are the SHA-256 of the counting rules' name, and of the sealed log.
	Rules, Digest [sha256.Size]byte
	Stamp         stamp
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func newHeader(rules string) header {
	// Values are stored by the metrics' numbers, which may change.
	for _, m := range metrics.All().Members() {
		rules += " " + m.String()
	}
	return header{Magic: [len(magic)]byte([]byte(magic)), Version: formatVersion, Rules: sha256.Sum256([]byte(rules))}
}

func encode(h header, stacks []experiment.StackID, totals []Stream) []byte {
	places := map[experiment.StackID]int{}
	for place, stack := range stacks {
		if _, known := places[stack]; !known {
			places[stack] = place
		}
	}
	all := metrics.All().Members()
	data, _ := binary.Append(nil, binary.LittleEndian, h) // It has a fixed size.
	data = binary.AppendUvarint(data, uint64(len(stacks)))
	data = binary.AppendUvarint(data, uint64(len(totals)))
	for _, stream := range totals {
		for _, rows := range [][]Row{stream.Events, stream.Inner} {
			data = binary.AppendUvarint(data, uint64(len(rows)))
			for _, row := range rows {
				present := row.Values.NonZero()
				data = binary.AppendUvarint(data, uint64(places[row.Stack]))
				data = binary.AppendUvarint(data, uint64(present))
				for _, m := range all {
					if present.Has(m) {
						data = binary.AppendUvarint(data, uint64(row.Values.Get(m)))
					}
				}
			}
		}
	}
	return binary.LittleEndian.AppendUint32(data, crc32.Checksum(data, castagnoli))
}

// unwrap checks a whole file, and splits it into its header and its body.
func unwrap(data []byte) (h header, body []byte, ok bool) {
	end := len(data) - crc32.Size
	if end < 0 || crc32.Checksum(data[:end], castagnoli) != binary.LittleEndian.Uint32(data[end:]) {
		return h, nil, false
	}
	n, err := binary.Decode(data[:end], binary.LittleEndian, &h)
	return h, data[n:end], err == nil
}

// decode returns the totals in a body, if it fits a log with these stacks and so many streams.
func decode(body []byte, stacks []experiment.StackID, streams int) ([]Stream, bool) {
	d := decoder{data: body, stacks: stacks, metrics: metrics.All().Members()}
	if d.number() != uint64(len(stacks)) || d.number() != uint64(streams) {
		return nil, false
	}
	totals := make([]Stream, streams)
	for i := range totals {
		totals[i] = Stream{Events: d.rows(), Inner: d.rows()}
	}
	if d.bad || len(d.data) > 0 {
		return nil, false
	}
	return totals, true
}

// decoder takes numbers off the front of data. Once bad, it returns zeros.
type decoder struct {
	data    []byte
	bad     bool
	stacks  []experiment.StackID
	metrics []metrics.Metric
}

func (d *decoder) number() uint64 { return d.atMost(^uint64(0)) }

func (d *decoder) atMost(limit uint64) uint64 {
	value, n := binary.Uvarint(d.data)
	if n <= 0 || value > limit {
		d.data, d.bad = nil, true
		return 0
	}
	d.data = d.data[n:]
	return value
}

func (d *decoder) rows() []Row {
	const smallestRow = 2
	rows := make([]Row, d.atMost(uint64(min(len(d.stacks), len(d.data)/smallestRow))))
	for i := range rows {
		rows[i].Stack = d.stacks[d.atMost(uint64(len(d.stacks)-1))]
		present := metrics.Set(d.atMost(uint64(metrics.All())))
		for _, m := range d.metrics {
			if present.Has(m) {
				rows[i].Values.Add(m, int64(d.number()))
			}
		}
	}
	return rows
}
