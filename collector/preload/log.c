/* No descriptor stays open: a program that closes all of them and reuses the numbers would
 * otherwise find our records in its files. */
#include "log.h"

#include <errno.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>

#include "clock.h"
#include "process.h"
#include "system.h"

/* Larger pieces of memory are often slow for the kernel to find. */
#define PIECE_SIZE (64u << 10)

static atomic_flag locked = ATOMIC_FLAG_INIT;
static char path[PATH_MAX + 128];
static bool created, stopped, must_buffer;
static uint64_t page_size, file_size, size_limit, chunks_claimed;

void log_lock(struct log_lock *lock) {
  sigset_t all;
  lock->saved_errno = errno;
  lock->was_at_own_work = at_own_work;
  at_own_work = true;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &lock->signals);
  while (atomic_flag_test_and_set_explicit(&locked, memory_order_acquire)) sched_yield();
}

void log_unlock(const struct log_lock *lock) {
  atomic_flag_clear_explicit(&locked, memory_order_release);
  pthread_sigmask(SIG_SETMASK, &lock->signals, NULL);
  at_own_work = lock->was_at_own_work;
  errno = lock->saved_errno;
}

void log_prepare(void) {
  char host[65] = "";
  gethostname(host, sizeof host - 1);
  for (char *slash; (slash = strchr(host, '/'));) *slash = '_';
  /* The time tells apart processes with one number, as after exec. */
  snprintf(path, sizeof path, "%s/logs/%s.%d.%llx.log", waitall_process.experiment, host, (int)getpid(),
           (unsigned long long)clock_ns(CLOCK_REALTIME));
  page_size = (uint64_t)sysconf(_SC_PAGESIZE);
  must_buffer = waitall_setting("buffered", 0);
  size_limit = waitall_setting("limit_bytes", 0);
}

void log_share_limit(int ranks) {
  if (size_limit) size_limit = size_limit / (uint64_t)ranks + 1;
}

void log_disown(void) {
  stopped = true;
  created = false;
  atomic_flag_clear(&locked);
}

bool log_is_open(void) { return created; }

uint64_t log_chunks_claimed(void) { return chunks_claimed; }

static bool write_at(int file, const void *data, size_t size, uint64_t offset) {
  while (size > 0) {
    long written = syscall(SYS_pwrite64, file, data, size, offset);
    if (written <= 0) return false;
    data = (const char *)data + written;
    size -= (size_t)written;
    offset += (uint64_t)written;
  }
  return true;
}

static bool write_header(int file, uint32_t stop, int error) {
  struct wire_log_header header = {
      .version = WIRE_VERSION, .stop = stop, .stop_time = stop ? clock_ticks() : 0, .stop_errno = (uint32_t)error};
  memcpy(header.magic, WIRE_LOG_MAGIC, sizeof header.magic);
  return write_at(file, &header, sizeof header, 0);
}

void log_stop(uint32_t reason, int error) {
  if (stopped) return;
  stopped = true;
  waitall_process.active = false;
  process_changed();
  int file = created ? system_open(path, O_WRONLY) : -1;
  if (file >= 0) {
    write_header(file, reason, error);
    system_close(file);
  }
  if (reason == WIRE_STOP_LIMIT)
    waitall_warn("recording stopped at the size limit, and the program goes on: ", path);
  else if (reason == WIRE_STOP_MEMORY)
    waitall_warn("recording stopped for lack of memory, and the program goes on: ", path);
  else if (error == ENOSPC || error == EDQUOT)
    waitall_warn("recording stopped, and the program goes on: no space left for ", path);
  else
    waitall_warn("recording stopped, and the program goes on: cannot write ", path);
}

/* Growing a file past the process's limit would raise SIGXFSZ. */
static bool may_grow_to(uint64_t size) {
  struct rlimit limit;
  if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || size <= limit.rlim_cur) return true;
  errno = EFBIG;
  return false;
}

/* Returns the file, with its header, or -1. */
static int open_log(void) {
  if (created) return system_open(path, O_RDWR);
  int file = system_open(path, O_RDWR | O_CREAT | O_EXCL);
  if (file < 0) return -1;
  created = true;
  file_size = page_size;
  if (may_grow_to(file_size) && write_header(file, 0, 0)) return file;
  int error = errno;
  system_close(file);
  errno = error;
  return -1;
}

/* Makes the kernel cache the chunk in a few large pieces, at a third of the cost of faulting in each page. */
static bool write_zeros(int file, const struct log_chunk *chunk) {
  static char zeros[PIECE_SIZE];
  for (uint64_t at = chunk->offset, end = at + chunk->size, size; at < end; at += size) {
    size = PIECE_SIZE - at % PIECE_SIZE;
    if (size > end - at) size = end - at;
    if (!write_at(file, zeros, size, at)) return false;
  }
  return true;
}

/* Reserving the space first turns a full disk into an error here instead of SIGBUS later. */
static bool place(int file, struct log_chunk *chunk) {
  if (!may_grow_to(chunk->offset + chunk->size)) return false;
  if (!must_buffer) {
    if (syscall(SYS_fallocate, file, 0, chunk->offset, (uint64_t)chunk->size) == 0) {
      if (!write_zeros(file, chunk)) return false;
      void *memory = system_map(chunk->size, MAP_SHARED, file, chunk->offset);
      if (memory) {
#ifdef MADV_POPULATE_WRITE
        syscall(SYS_madvise, memory, (size_t)chunk->size, MADV_POPULATE_WRITE); /* cheaper than a fault for each page */
#endif
        chunk->header = memory;
        return true;
      }
    } else if (errno != EOPNOTSUPP && errno != ENOSYS) {
      return false;
    }
    must_buffer = true;
  }
  chunk->buffered = true;
  chunk->header = system_allocate(chunk->size);
  return chunk->header && write_at(file, chunk->header, chunk->size, chunk->offset);
}

struct log_chunk log_claim(uint32_t size) {
  if (stopped) return (struct log_chunk){0};
  int file = open_log();
  struct log_chunk chunk = {.offset = file_size, .size = (uint32_t)((size + page_size - 1) & ~(page_size - 1))};
  if (size_limit && file_size > page_size && file_size + chunk.size > size_limit) {
    log_stop(WIRE_STOP_LIMIT, 0);
    chunk = (struct log_chunk){0};
  } else if (file >= 0 && place(file, &chunk)) {
    file_size += chunk.size;
    chunks_claimed++;
  } else {
    log_stop(WIRE_STOP_WRITE, errno);
    chunk = (struct log_chunk){0};
  }
  if (file >= 0) system_close(file);
  return chunk;
}

/* The records go first, so that the header never announces what is not there. */
void log_save(const struct log_chunk *chunk) {
  if (!chunk->buffered || !created) return;
  struct wire_chunk_header header = *chunk->header;
  atomic_thread_fence(memory_order_acquire);
  int file = system_open(path, O_WRONLY);
  if (file < 0 || !write_at(file, chunk->header + 1, header.used, chunk->offset + sizeof header) ||
      !write_at(file, &header, sizeof header, chunk->offset))
    log_stop(WIRE_STOP_WRITE, errno);
  if (file >= 0) system_close(file);
}

void log_release(struct log_chunk *chunk) {
  if (!chunk->header) return;
  log_save(chunk);
  system_unmap(chunk->header, chunk->size);
  *chunk = (struct log_chunk){0};
}
