/* Runs a random program, whose format is that of `step` in e2e/random_program_test.go. */
#include <string.h>

#include "program.h"

enum { COMMS = 256, SLOTS = 64, LONGEST = 128 << 10, ATTACHED = 64 << 20, WILDCARD = -1, NOBODY = -2 };

static struct {
  char stack[8], call[24];
  int rank, comm, slot, slots, to, send_tag, bytes, from, tag, room;
} s;

static MPI_Comm comms[COMMS];
static MPI_Request requests[SLOTS];
static MPI_Message message;
static char out[LONGEST], scratch[LONGEST], inboxes[SLOTS][LONGEST], attached[ATTACHED];

#define ON(name) if (strcmp(s.call, #name) == 0)
#define CALL(name, ...) ON(name) MPI_##name(__VA_ARGS__)
#define UNTIL(condition, name, ...) ON(name) do MPI_##name(__VA_ARGS__); while (!(condition))

static int peer_of(int number) {
  return number == NOBODY ? MPI_PROC_NULL : number == WILDCARD ? MPI_ANY_SOURCE : number;
}

static void point_to_point(MPI_Comm comm, MPI_Request *request) {
  int to = peer_of(s.to), from = peer_of(s.from), tag = s.tag == WILDCARD ? MPI_ANY_TAG : s.tag, found;
  MPI_Status status;
#define SEND out, s.bytes, MPI_BYTE, to, s.send_tag
  CALL(Send, SEND, comm);
  CALL(Ssend, SEND, comm);
  CALL(Bsend, SEND, comm);
  CALL(Isend, SEND, comm, request);
  CALL(Issend, SEND, comm, request);
  CALL(Ibsend, SEND, comm, request);
  CALL(Send_init, SEND, comm, request);
  CALL(Ssend_init, SEND, comm, request);
  CALL(Bsend_init, SEND, comm, request);
  CALL(Sendrecv, SEND, scratch, s.room, MPI_BYTE, from, tag, comm, &status);
  CALL(Sendrecv_replace, scratch, s.bytes, MPI_BYTE, to, s.send_tag, from, tag, comm, &status);
  CALL(Recv, scratch, s.room, MPI_BYTE, from, tag, comm, &status);
  CALL(Irecv, inboxes[s.slot], s.room, MPI_BYTE, from, tag, comm, request);
  CALL(Recv_init, inboxes[s.slot], s.room, MPI_BYTE, from, tag, comm, request);
  CALL(Probe, from, tag, comm, &status);
  CALL(Mprobe, from, tag, comm, &message, &status);
  UNTIL(found, Iprobe, from, tag, comm, &found, &status);
  UNTIL(found, Improbe, from, tag, comm, &found, &message, &status);
  CALL(Mrecv, scratch, s.room, MPI_BYTE, &message, &status);
  CALL(Imrecv, inboxes[s.slot], s.room, MPI_BYTE, &message, request);
}

static void on_requests(MPI_Request *first) {
  int done, index, count, indices[SLOTS];
  MPI_Status statuses[SLOTS];
  CALL(Start, first);
  CALL(Startall, s.slots, first);
  CALL(Cancel, first);
  CALL(Request_free, first);
  CALL(Wait, first, MPI_STATUS_IGNORE);
  CALL(Waitall, s.slots, first, statuses);
  UNTIL(index == MPI_UNDEFINED, Waitany, s.slots, first, &index, statuses);
  UNTIL(count == MPI_UNDEFINED, Waitsome, s.slots, first, &count, indices, statuses);
  UNTIL(done, Test, first, &done, statuses);
  UNTIL(done, Testall, s.slots, first, &done, statuses);
  UNTIL(done && index == MPI_UNDEFINED, Testany, s.slots, first, &index, &done, MPI_STATUS_IGNORE);
  UNTIL(count == MPI_UNDEFINED, Testsome, s.slots, first, &count, indices, statuses);
}

static void collective(MPI_Comm comm, MPI_Request *request) {
#define REDUCTION out, scratch, s.bytes, MPI_UNSIGNED_CHAR, MPI_MAX
  CALL(Barrier, comm);
  CALL(Ibarrier, comm, request);
  CALL(Bcast, scratch, s.bytes, MPI_BYTE, s.to, comm);
  CALL(Ibcast, scratch, s.bytes, MPI_BYTE, s.to, comm, request);
  CALL(Reduce, REDUCTION, s.to, comm);
  CALL(Allreduce, REDUCTION, comm);
  CALL(Iallreduce, REDUCTION, comm, request);
  CALL(Scan, REDUCTION, comm);
  CALL(Allgather, out, s.bytes, MPI_BYTE, scratch, s.bytes, MPI_BYTE, comm);
  CALL(Alltoall, out, s.bytes, MPI_BYTE, scratch, s.bytes, MPI_BYTE, comm);
  CALL(Comm_dup, comm, &comms[s.slot]);
  CALL(Comm_split, comm, s.to, s.send_tag, &comms[s.slot]);
  CALL(Comm_free, &comms[s.comm]);
}

static void descend(const char *stack);
FRAME static void assemble(const char *stack) { descend(stack); }
FRAME static void balance(const char *stack) { descend(stack); }
FRAME static void converge(const char *stack) { descend(stack); }
FRAME static void distribute(const char *stack) { descend(stack); }

static void descend(const char *stack) {
  static void (*const frames[])(const char *) = {assemble, balance, converge, distribute};
  if (*stack) {
    frames[*stack - 'a'](stack + 1);
    return;
  }
  point_to_point(comms[s.comm], &requests[s.slot]);
  on_requests(&requests[s.slot]);
  collective(comms[s.comm], &requests[s.slot]);
}

int main(int argc, char **argv) {
  CHECK(argc == 2);
  FILE *program = fopen(argv[1], "r");
  CHECK(program);
  start();
  comms[0] = WORLD;
  MPI_Buffer_attach(attached, ATTACHED);
  while (fscanf(program, "%d %7s %23s %d %d %d %d %d %d %d %d %d", &s.rank, s.stack, s.call, &s.comm, &s.slot,
                &s.slots, &s.to, &s.send_tag, &s.bytes, &s.from, &s.tag, &s.room) == 12) {
    CHECK(s.comm < COMMS && s.slot + s.slots < SLOTS && s.bytes <= LONGEST && s.room <= LONGEST);
    if (s.rank == rank) descend(s.stack);
  }
  CHECK(feof(program));
  MPI_Finalize();
  return 0;
}
