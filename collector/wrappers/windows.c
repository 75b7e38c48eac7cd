#include "windows.h"

#include "memory.h"
#include "skipped.h"

struct handles windows, files;

static uint32_t define(struct thread *thread, struct handles *table, uintptr_t handle, uint8_t kind) {
  struct shared *shared = thread->comm ? allocate(sizeof *shared) : NULL;
  if (!shared) return 0;
  shared->id = comm_child_id(thread->comm, kind);
  shared->entry = (struct entry){.handle = handle, .created = thread->call_end};
  handles_add(table, &shared->entry);
  return shared->id;
}

void window_define(struct thread *thread, MPI_Win handle) { define(thread, &windows, (uintptr_t)handle, WIRE_COMM_WINDOW); }

void file_define(struct thread *thread, MPI_File handle, const char *name) {
  uint32_t id = define(thread, &files, (uintptr_t)handle, WIRE_COMM_FILE);
  if (id) waitall_define_name(id, name);
  note_file_use(thread, id);
}

void window_name(MPI_Win handle, const char *name) {
  const struct shared *window = (struct shared *)handles_find(&windows, (uintptr_t)handle, UINT64_MAX);
  if (window) waitall_define_name(window->id, name);
}

void shared_forget(struct thread *thread, struct handles *table, const struct shared *shared) {
  struct shared *taken = shared ? (struct shared *)handles_take(table, shared->entry.handle, thread->call_start) : NULL;
  if (!taken) return;
  free(taken->origins.ranks);
  free(taken->targets.ranks);
  free(taken);
}

static struct operation collective_of(const struct shared *shared) {
  return (struct operation){.kind = WIRE_START_COLLECTIVE, .comm = shared->id, .pattern = WIRE_PATTERN_ALL_TO_ALL};
}

void shared_meet(struct thread *thread, const struct shared *shared, const MPI_Request *request) {
  if (!shared) return;
  struct operation collective = collective_of(shared);
  if (request && *request != finished_request) note_started(thread, &collective, (uintptr_t)*request);
  else note_whole(thread, WIRE_COLLECTIVE, &collective);
}

/* A handle that is no library's. */
static uintptr_t split_handle(const struct shared *file) { return ~(uintptr_t)file; }

void file_begin_split(struct thread *thread, struct shared *file, int error) {
  if (!file || error != MPI_SUCCESS) return shared_meet(thread, file, NULL);
  struct operation collective = collective_of(file);
  note_started(thread, &collective, split_handle(file));
}

void file_end_split(struct thread *thread, struct shared *file, const MPI_Status *status, int error) {
  if (!file) return;
  note_completed(thread, split_handle(file), status, MPI_SUCCESS);
  if (error == MPI_SUCCESS) note_read(thread, file->id, file->asked, status);
  file->asked = 0;
}

static void note_signal(struct thread *thread, const struct shared *window, uint8_t what, int peer, int tag) {
  if (thread->site) {
    uint8_t *at = put(put(call_operation(thread), WIRE_SIGNAL), what);
    thread->calls.at = put3(at, window->id, plus_one(peer), plus_one(tag));
  } else if (what != WIRE_SIGNAL_PEEK) {
    skip(thread, what == WIRE_SIGNAL_GIVE ? WIRE_SKIPPED_SENDS : WIRE_SKIPPED_RECEIVES, window->id, plus_one(peer), plus_one(tag));
  }
}

static void note_signals(struct thread *thread, const struct shared *window, uint8_t what, struct peers peers, int tag) {
  for (int i = 0; i < peers.count; i++)
    if (peers.ranks[i] >= 0) note_signal(thread, window, what, peers.ranks[i], tag);
}

void window_access(struct thread *thread, const struct shared *window, int target, uint64_t put, uint64_t got) {
  if (put) write_access(thread, WIRE_ACCESS_PUT, shared_id(window), target, put);
  if (got) write_access(thread, WIRE_ACCESS_GET, shared_id(window), target, got);
  if (window && window->targets.count) note_signal(thread, window, WIRE_SIGNAL_PEEK, target, WIRE_TAG_POSTED);
}

static void set_peers(struct peers *peers, const struct shared *window, MPI_Group group) {
  int count = 0;
  MPI_Group members;
  PMPI_Group_size(group, &count);
  free(peers->ranks);
  /* Twice the room, for the ranks in the group. */
  *peers = (struct peers){count > 0 ? allocate(2 * (size_t)count * sizeof(int)) : NULL, 0};
  if (!peers->ranks || PMPI_Win_get_group((MPI_Win)window->entry.handle, &members) != MPI_SUCCESS) return;
  for (int i = 0; i < count; i++) peers->ranks[count + i] = i;
  if (PMPI_Group_translate_ranks(group, count, peers->ranks + count, members, peers->ranks) == MPI_SUCCESS) peers->count = count;
  PMPI_Group_free(&members);
}

void window_post(struct thread *thread, struct shared *window, MPI_Group origins) {
  if (!window) return;
  set_peers(&window->origins, window, origins);
  note_signals(thread, window, WIRE_SIGNAL_GIVE, window->origins, WIRE_TAG_POSTED);
}

void window_start(struct thread *thread, struct shared *window, MPI_Group targets) {
  if (!window) return;
  set_peers(&window->targets, window, targets);
  note_signals(thread, window, WIRE_SIGNAL_PEEK, window->targets, WIRE_TAG_POSTED);
}

void window_complete(struct thread *thread, struct shared *window) {
  if (!window) return;
  note_signals(thread, window, WIRE_SIGNAL_TAKE, window->targets, WIRE_TAG_POSTED);
  note_signals(thread, window, WIRE_SIGNAL_GIVE, window->targets, WIRE_TAG_COMPLETED);
  window->targets.count = 0;
}

void window_wait(struct thread *thread, struct shared *window) {
  if (!window) return;
  note_signals(thread, window, WIRE_SIGNAL_TAKE, window->origins, WIRE_TAG_COMPLETED);
  window->origins.count = 0;
}
