package experiment

import (
	"errors"
	"fmt"

	"github.com/waitall/waitall/internal/format/wire"
)

// Cursor reads the events of one stream in the order recorded, holding one chunk in memory and
// no file open. Different cursors may be used concurrently.
type Cursor struct {
	stream *Stream
	source *source
	event  Event

	chunk     chunk
	nextChunk int
	position  int // in chunk.records
	// The stream's clock and next request number.
	clock, request uint64
	ops            []Op           // of the call being read
	foreign        RequestID      // for the next operation
	polls          []wire.PollRun // left in the last chunk's header
	damage         []error
	// comm is the communicator that the log calls commID, since the next operation mostly has the same.
	comm   localComm
	commID uint64
	// records, if it keeps them, are those read since the caller emptied it.
	keepsRecords bool
	records      []rawRecord
	// ahead, if it is set, takes the next chunk on another core, and loaded then tells how that went.
	ahead  *chunk
	loaded chan error
}

// Events returns a new cursor, placed before the stream's first event.
func (s *Stream) Events() *Cursor { return &Cursor{stream: s, source: s.source} }

// Next moves to the next event and reports whether there is one. It skips what is damaged.
func (c *Cursor) Next() bool {
	for {
		if c.position < len(c.chunk.records) {
			found, err := c.decode()
			if found {
				return true
			}
			if err != nil {
				c.lose(err)
				c.position, c.polls = len(c.chunk.records), nil
			}
		}
		switch {
		case len(c.polls) > 0:
			err := c.setPolls(c.polls[0])
			if c.keepsRecords {
				c.records = append(c.records, rawRecord{wire.KindPolls, recordFields{c.polls[0].Site}})
			}
			c.polls = c.polls[1:]
			if err == nil {
				return true
			}
			c.lose(err)
		case c.nextChunk < len(c.stream.chunks):
			c.loadChunk()
		default:
			c.chunk = chunk{}
			return false
		}
	}
}

// Event returns the current event, which the next call of Next overwrites.
func (c *Cursor) Event() *Event { return &c.event }

// Err returns the damage that the cursor has skipped so far, or nil. The events that it did
// deliver stand. Experiment.Damage lists the same losses.
func (c *Cursor) Err() error { return errors.Join(c.damage...) }

func (c *Cursor) lose(cause error) {
	key := chunkKey{c.stream.key, c.stream.chunks[c.nextChunk-1].sequence}
	key.stream.rank = max(key.stream.rank, int32(c.stream.Rank))
	c.damage = append(c.damage, &LogError{c.source.path, fmt.Errorf("chunk %d of %v: %w", key.sequence, key.stream, cause)})
	c.source.experiment.loseChunk(c.source.path, key, cause)
	c.dropOperations()
}

// dropOperations keeps the operations of a lost call from being credited to a later one.
func (c *Cursor) dropOperations() { c.ops, c.foreign = c.ops[:0], 0 }

func (c *Cursor) load(place chunkPlace) (err error) {
	if c.loaded == nil {
		err = c.source.load(&c.chunk, c.stream.key, place)
	} else {
		err = <-c.loaded
		c.chunk, *c.ahead = *c.ahead, c.chunk
	}
	if rest := c.stream.chunks[c.nextChunk:]; c.ahead != nil && len(rest) > 0 {
		c.loaded = make(chan error, 1)
		go func() { c.loaded <- c.source.load(c.ahead, c.stream.key, rest[0]) }()
	}
	return err
}

func (c *Cursor) loadChunk() {
	chunks := c.stream.chunks
	place := chunks[c.nextChunk]
	if c.nextChunk > 0 && place.sequence != chunks[c.nextChunk-1].sequence+1 {
		c.dropOperations()
	}
	c.nextChunk++
	if err := c.load(place); err != nil {
		ops := c.ops
		c.lose(err)
		if len(c.chunk.records) > 0 {
			c.ops = ops // What remains of a cut chunk still follows on.
		}
	}
	header := &c.chunk.header
	c.position, c.clock, c.request = 0, header.Time, header.Request
	if c.nextChunk == len(chunks) && !c.stream.Samples && header.PollsAt == header.Used+1 {
		c.polls = header.Polls[:min(header.PollsCount, wire.PollRuns)]
	}
}
