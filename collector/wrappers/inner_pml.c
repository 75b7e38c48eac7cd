/* Stands in Open MPI's table of point-to-point functions, through which its collectives send with negative tags. */
#include "inner.h"

#if defined(OPEN_MPI)

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#include "memory.h"
#include "requests.h"

typedef int post_function(void *, size_t, MPI_Datatype, int, int, MPI_Comm, MPI_Request *);
typedef int start_function(const void *, size_t, MPI_Datatype, int, int, int, MPI_Comm, MPI_Request *);
typedef int free_function(MPI_Request *);

/* Six neighbouring slots of mca_pml. */
struct slots {
  post_function *irecv_init, *irecv;
  int (*recv)(void *, size_t, MPI_Datatype, int, int, MPI_Comm, MPI_Status *);
  start_function *isend_init, *isend;
  int (*send)(const void *, size_t, MPI_Datatype, int, int, int, MPI_Comm);
};

/* The start of what an MPI_Request points to. */
struct request_layout {
  void *list_item[7];
  int type;
  MPI_Status status;
  uintptr_t complete;
  int state, persistent, fortran_index;
  void *start;
  free_function *free;
};

#define REQUEST_COMPLETED 1

/* A receive in progress. Its size is known only from its status, which we read as the library frees it. */
struct receive {
  struct entry entry;
  struct inner_message message;
  free_function *free;
};

static struct slots *table, original;
static struct handles receives;

/* Communicators that the library makes for itself have no key, so their peers are given as the world's. */
static int world_rank(MPI_Comm handle, int peer) {
  MPI_Group group, everyone;
  int is_inter = 0, rank = MPI_UNDEFINED;
  PMPI_Comm_test_inter(handle, &is_inter);
  (is_inter ? PMPI_Comm_remote_group : PMPI_Comm_group)(handle, &group);
  PMPI_Comm_group(MPI_COMM_WORLD, &everyone);
  PMPI_Group_translate_ranks(group, 1, &peer, everyone, &rank);
  PMPI_Group_free(&group);
  PMPI_Group_free(&everyone);
  return rank;
}

static struct inner_message message_of(uint8_t kind, MPI_Comm handle, int peer, int tag, uint64_t bytes) {
  const struct comm *comm = comm_find(handle);
  return (struct inner_message){.kind = kind, .handle = handle, .tag = tag, .bytes = bytes,
                                .comm = (comm ? comm : world)->id,
                                .peer = plus_one(comm || peer == MPI_ANY_SOURCE ? peer : world_rank(handle, peer))};
}

INLINE bool is_inner(int peer, int tag) { return tag < MPI_ANY_TAG && peer != MPI_PROC_NULL; }

static void sending(size_t count, MPI_Datatype type, int peer, int tag, MPI_Comm comm) {
  if (is_inner(peer, tag)) inner_deliver(message_of(WIRE_INNER_SEND, comm, peer, tag, bytes_of((MPI_Count)count, type)));
}

/* The first shared-memory collective of a communicator sends only the description of its segment, which holds a path. */
static void notice_shared_memory(const void *caller, size_t count) {
  Dl_info info;
  if (count > PATH_MAX && count < PATH_MAX + 256 && dladdr(caller, &info) && strstr(info.dli_fname, "mca_coll_sm"))
    inner_incomplete("shared-memory collectives (coll sm) bypass Open MPI's point-to-point layer");
}

static int free_receive(MPI_Request *handle) {
  struct request_layout *request = (struct request_layout *)*handle;
  struct receive *receive = (struct receive *)handles_take(&receives, (uintptr_t)request, UINT64_MAX);
  request->free = receive->free; /* the library reuses the object */
  if (request->complete == REQUEST_COMPLETED && !request->status._cancelled) {
    struct inner_message message = receive->message;
    /* The root of a linear barrier receives from anyone. */
    if (!message.peer) message = message_of(message.kind, message.handle, request->status.MPI_SOURCE, message.tag, 0);
    message.bytes = bytes_received(&request->status);
    inner_deliver(message);
  }
  free(receive);
  return request->free(handle);
}

static int posted(int error, int peer, int tag, MPI_Comm comm, const MPI_Request *handle) {
  struct receive *receive = !error && is_inner(peer, tag) ? allocate(sizeof *receive) : NULL;
  if (!receive) return error;
  struct request_layout *request = (struct request_layout *)*handle;
  *receive = (struct receive){{.handle = (uintptr_t)request}, message_of(WIRE_INNER_RECEIVE, comm, peer, tag, 0), request->free};
  inner_posted(&receive->message);
  handles_add(&receives, &receive->entry);
  request->free = free_receive;
  return error;
}

/* Collectives start each of their persistent requests once, and then free it. */
static int on_irecv_init(void *data, size_t count, MPI_Datatype type, int peer, int tag, MPI_Comm comm, MPI_Request *request) {
  return posted(original.irecv_init(data, count, type, peer, tag, comm, request), peer, tag, comm, request);
}

static int on_irecv(void *data, size_t count, MPI_Datatype type, int peer, int tag, MPI_Comm comm, MPI_Request *request) {
  return posted(original.irecv(data, count, type, peer, tag, comm, request), peer, tag, comm, request);
}

static int on_recv(void *data, size_t count, MPI_Datatype type, int peer, int tag, MPI_Comm comm, MPI_Status *status) {
  if (!is_inner(peer, tag)) return original.recv(data, count, type, peer, tag, comm, status);
  notice_shared_memory(__builtin_return_address(0), count);
  MPI_Status own;
  if (status == MPI_STATUS_IGNORE) status = &own;
  int error = original.recv(data, count, type, peer, tag, comm, status);
  if (!error) inner_deliver(message_of(WIRE_INNER_RECEIVE, comm, status->MPI_SOURCE, tag, bytes_received(status)));
  return error;
}

static int on_isend_init(const void *data, size_t count, MPI_Datatype type, int peer, int tag, int mode, MPI_Comm comm,
                         MPI_Request *request) {
  sending(count, type, peer, tag, comm);
  return original.isend_init(data, count, type, peer, tag, mode, comm, request);
}

static int on_isend(const void *data, size_t count, MPI_Datatype type, int peer, int tag, int mode, MPI_Comm comm,
                    MPI_Request *request) {
  sending(count, type, peer, tag, comm);
  return original.isend(data, count, type, peer, tag, mode, comm, request);
}

static int on_send(const void *data, size_t count, MPI_Datatype type, int peer, int tag, int mode, MPI_Comm comm) {
  if (is_inner(peer, tag)) notice_shared_memory(__builtin_return_address(0), count);
  sending(count, type, peer, tag, comm);
  return original.send(data, count, type, peer, tag, mode, comm);
}

static bool has_known_names(void *const *slots) {
  static const char *const endings[] = {"_irecv_init", "_irecv", "_recv", "_isend_init", "_isend", "_send"};
  for (size_t i = 0; i < COUNT_OF(endings); i++) {
    Dl_info info;
    if (!dladdr(slots[i], &info) || !info.dli_sname || strncmp(info.dli_sname, "mca_pml_", 8) != 0) return false;
    if (strcmp(info.dli_sname + strlen(info.dli_sname) - strnlen(endings[i], strlen(info.dli_sname)), endings[i]) != 0)
      return false;
  }
  return true;
}

/* The library's ever-finished request has known contents. */
static bool has_known_requests(void) {
  const struct request_layout *empty = (struct request_layout *)finished_request;
  Dl_info info;
  return empty->status.MPI_SOURCE == MPI_PROC_NULL && empty->status.MPI_TAG == MPI_ANY_TAG &&
         empty->complete == REQUEST_COMPLETED && dladdr((void *)empty->free, &info);
}

extern void *mca_pml[] __attribute__((weak, visibility("default")));

/* Returns why the table is left alone, or NULL. */
static const char *take_table(void) {
  char version[MPI_MAX_LIBRARY_VERSION_STRING] = "";
  int length, major = 0, minor = 0;
  PMPI_Get_library_version(version, &length);
  sscanf(version, "Open MPI v%d.%d", &major, &minor);
  int first = major == 4 && minor == 1 ? 6 : major == 5 && minor == 0 ? 7 : 0;
  if (!first) return "only the layouts of Open MPI 4.1 and 5.0 are known";
  if (!mca_pml || !has_known_names(mca_pml + first)) return "Open MPI's point-to-point layer (pml) has an unknown layout";
  if (!has_known_requests()) return "Open MPI's requests have an unknown layout";
  table = (struct slots *)(mca_pml + first);
  original = *table;
  *table = (struct slots){on_irecv_init, on_irecv, on_recv, on_isend_init, on_isend, on_send};
  return NULL;
}

void inner_pml_start(void) {
  if (!waitall_process.trace_mpi || !waitall_setting("inside", 0)) return;
  const char *obstacle = take_table();
  inner_is_on = !obstacle;
  waitall_define_inside(obstacle ? INNER_MISSING : INNER_WHOLE, obstacle ? obstacle : "");
}

void inner_pml_stop(void) {
  if (inner_is_on) *table = original;
  inner_is_on = false;
}

#else

void inner_pml_start(void) {}
void inner_pml_stop(void) {}

#endif
