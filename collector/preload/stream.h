/* A stream of records with one writer, who needs no lock between chunks. */
#pragma once

#include "log.h"

/* What a writer may add past the limit: the pending runs of polls, one operation and the end of its call. */
#define STREAM_SLACK 512

struct stream {
  uint8_t *at, *limit;
  /* The chunk's, or the spill's once recording has stopped, so that writers need no error path. */
  struct wire_chunk_header *header;
  uint64_t time, request;
  uint32_t lane, thread, sequence;
  struct log_chunk chunk;
  struct {
    struct wire_chunk_header header;
    uint8_t records[2 * STREAM_SLACK];
  } spill;
};

INLINE uint8_t *put(uint8_t *at, uint64_t value) {
  while (UNLIKELY(value >= 0x80)) {
    *at++ = (uint8_t)(value | 0x80);
    value >>= 7;
  }
  *at++ = (uint8_t)value;
  return at;
}

/* These spend one test on several fields that are usually small. */
INLINE uint8_t *put2(uint8_t *at, uint64_t a, uint64_t b) {
  if (UNLIKELY((a | b) >= 0x80)) return put(put(at, a), b);
  at[0] = (uint8_t)a;
  at[1] = (uint8_t)b;
  return at + 2;
}

INLINE uint8_t *put3(uint8_t *at, uint32_t a, uint32_t b, uint32_t c) {
  if (UNLIKELY((a | b | c) >= 0x80)) return put(put(put(at, a), b), c);
  at[0] = (uint8_t)a;
  at[1] = (uint8_t)b;
  at[2] = (uint8_t)c;
  return at + 3;
}

/* Makes the records so far visible. */
INLINE void stream_publish(struct stream *stream) {
  PUBLISH(stream->header->used, (uint32_t)(stream->at - (uint8_t *)(stream->header + 1)));
}

/* Counters of different cores may differ a little, and a stream's time never runs back. */
INLINE uint64_t stream_gap(const struct stream *stream, uint64_t time) {
  return LIKELY(time >= stream->time) ? time - stream->time : 0;
}

INLINE void stream_restore_limit(struct stream *stream) {
  size_t size = stream->chunk.header ? stream->chunk.size : sizeof stream->spill;
  stream->limit = (uint8_t *)stream->header + size - STREAM_SLACK;
}

/* Prepares a stream that has no chunk yet. */
void stream_init(struct stream *stream, uint32_t lane);
/* Sends all further records nowhere. */
void stream_discard(struct stream *stream);

/* These need signals blocked, and the lock that guards the stream: its thread's, or else the log's. */

/* Moves to a new chunk with room for this many bytes, or else to the spill and returns false. */
bool stream_advance(struct stream *stream, size_t room);
void stream_close(struct stream *stream);
