#include "stream.h"

/* Chunks double in size, so that a quiet thread takes little room and a busy one few system calls. */
#define FIRST_CHUNK (4u << 10)
#define LARGEST_CHUNK (1u << 20)

static void write_into(struct stream *stream, struct wire_chunk_header *header) {
  stream->header = header;
  stream->at = (uint8_t *)(header + 1);
  stream_restore_limit(stream);
}

void stream_discard(struct stream *stream) {
  stream->chunk = (struct log_chunk){0};
  write_into(stream, &stream->spill.header);
}

void stream_init(struct stream *stream, uint32_t lane) {
  stream->lane = lane;
  stream->thread = stream->sequence = 0;
  stream->time = 0;
  stream->spill.header = (struct wire_chunk_header){0};
  stream->request = 1;
  stream_discard(stream);
  stream->limit = stream->at;
}

bool stream_advance(struct stream *stream, size_t room) {
  uint32_t size = stream->chunk.header ? stream->chunk.size * 2 : FIRST_CHUNK;
  if (size > LARGEST_CHUNK) size = LARGEST_CHUNK;
  while (size < sizeof *stream->header + room + STREAM_SLACK) size *= 2;
  struct log_chunk next = log_claim(size);
  if (!next.header) {
    stream->header->call_at = 0; /* the program is not stuck in the call that we stop following */
    stream_close(stream);
    return false;
  }

  struct wire_chunk_header old = *stream->header;
  *next.header = (struct wire_chunk_header){.size = next.size,
                                            .lane = stream->lane,
                                            .rank = -1,
                                            .thread = stream->thread,
                                            .sequence = stream->sequence++,
                                            .time = stream->time,
                                            .request = stream->request,
                                            .call_at = old.call_at == old.used + 1,
                                            .call_start = old.call_start,
                                            .call_site = old.call_site,
                                            .call_comm = old.call_comm,
                                            .call_peer = old.call_peer,
                                            .call_tag = old.call_tag};
  stream_publish(stream);
  log_release(&stream->chunk);
  PUBLISH(next.header->magic, WIRE_CHUNK_MAGIC);
  log_save(&next);
  log_count_chunk();
  stream->chunk = next;
  write_into(stream, next.header);
  return true;
}

void stream_close(struct stream *stream) {
  log_release(&stream->chunk);
  stream_discard(stream);
}
