/* No descriptor stays open: a program that closes all of them and reuses the numbers would
 * otherwise find our records in its files. */
#include "log.h"

#include <errno.h>
#include <linux/magic.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/statfs.h>

#include "clock.h"
#include "folder.h"
#include "lock.h"
#include "system.h"

/* Larger pieces of memory are often slow for the kernel to find. */
#define PIECE_SIZE (64u << 10)

static struct lock definitions_lock;
static char path[PATH_MAX + 128];
static const char *name; /* the path's last part */
static atomic_bool created, stopped, must_buffer;
static uint64_t page_size, size_limit, started_ns;
static _Atomic uint64_t file_size, chunks_claimed;

void log_lock(struct log_lock *lock) {
  lock->work = own_work_begin();
  lock_take(&definitions_lock);
}

bool log_lock_unless_stuck(struct log_lock *lock) {
  lock->work = own_work_begin();
  if (lock_await(&definitions_lock, true)) return true;
  own_work_end(lock->work);
  return false;
}

void log_unlock(const struct log_lock *lock) {
  lock_release(&definitions_lock);
  own_work_end(lock->work);
}

void log_prepare(void) {
  char host[65] = "";
  gethostname(host, sizeof host - 1);
  for (char *slash; (slash = strchr(host, '/'));) *slash = '_';
  /* The time tells apart processes with one number, as after exec. */
  snprintf(path, sizeof path, "%s/logs/%s.%d.%llx.log", waitall_process.experiment, host, (int)getpid(),
           (unsigned long long)clock_ns(CLOCK_REALTIME));
  name = strrchr(path, '/') + 1;
  definitions_lock = (struct lock){0};
  created = false;
  chunks_claimed = 0;
  started_ns = clock_ns(CLOCK_MONOTONIC_RAW);
  file_size = page_size = (uint64_t)getpagesize();
  must_buffer = waitall_setting("buffered", 0);
  if (!size_limit) size_limit = waitall_setting("limit_bytes", 0); /* a rank's child keeps the rank's share */
}

void log_share_limit(int ranks) {
  if (size_limit) size_limit = size_limit / (uint64_t)ranks + 1;
}

bool log_is_open(void) { return created; }

bool log_is_buffered(void) { return must_buffer; }

void log_count_chunk(void) { chunks_claimed++; }

uint64_t log_chunks_claimed(void) { return chunks_claimed; }

/* Writing past the process's limit would raise SIGXFSZ. The program may lower that at any time. */
static bool may_reach(uint64_t size) {
  struct rlimit limit;
  if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || size <= limit.rlim_cur) return true;
  errno = EFBIG;
  return false;
}

static bool write_at(int file, const void *data, size_t size, uint64_t offset) {
  if (!may_reach(offset + size)) return false;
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
  struct wire_log_header header = {.version = WIRE_VERSION, .stop = stop, .stop_errno = (uint32_t)error};
  /* A log with no chunk has no Clock record to give ticks a meaning. */
  if (stop) header.stop_time = chunks_claimed ? clock_ticks() : clock_ns(CLOCK_MONOTONIC_RAW) - started_ns;
  memcpy(header.magic, WIRE_LOG_MAGIC, sizeof header.magic);
  if (write_at(file, &header, sizeof header, 0)) return true;
  if (errno != EFBIG || !chunks_claimed) return false;
  void *mapped = system_map(sizeof header, MAP_SHARED, file, 0); /* the limit does not hold for a mapping */
  if (!mapped) return false;
  memcpy(mapped, &header, sizeof header);
  system_unmap(mapped, sizeof header);
  return true;
}

void log_stop(uint32_t reason, int error) {
  if (atomic_exchange(&stopped, true)) return;
  waitall_process.active = false;
  process_changed();
  int file = created ? folder_open(name, O_RDWR) : -1;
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

/* Returns the file, with its header, or -1. */
static int open_log(void) {
  if (created) return folder_open(name, O_RDWR);
  int file = folder_open(name, O_RDWR | O_CREAT | O_EXCL);
  if (file < 0) return -1;
  created = true;
  if (write_header(file, 0, 0)) return file;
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
  if (!may_reach(chunk->offset + chunk->size)) return false;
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
  struct log_chunk chunk = {.size = (uint32_t)((size + page_size - 1) & ~(page_size - 1))};
  chunk.offset = atomic_fetch_add(&file_size, chunk.size);
  if (size_limit && chunk.offset > page_size && chunk.offset + chunk.size > size_limit) {
    log_stop(WIRE_STOP_LIMIT, 0);
    chunk = (struct log_chunk){0};
  } else if (file < 0 || !place(file, &chunk)) {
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
  int file = folder_open(name, O_WRONLY);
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

/* On these, every reader shares our page cache, and waiting for the disk would only slow the run. */
static bool is_local(int file) {
  static const uint32_t local[] = {EXT4_SUPER_MAGIC, 0x58465342 /* XFS */, BTRFS_SUPER_MAGIC, 0x2fc12fc1 /* ZFS */,
                                   F2FS_SUPER_MAGIC, TMPFS_MAGIC,          RAMFS_MAGIC,       0x794c7630 /* overlay */};
  struct statfs system;
  if (fstatfs(file, &system) != 0) return false;
  for (size_t i = 0; i < COUNT_OF(local); i++)
    if ((uint32_t)system.f_type == local[i]) return true;
  return false;
}

void log_sync(void) {
  int file = created ? folder_open(name, O_WRONLY) : -1;
  if (file < 0) return;
  if (!is_local(file) && syscall(SYS_fdatasync, file) != 0 && errno != EINVAL) log_stop(WIRE_STOP_WRITE, errno);
  system_close(file);
}
