/* Calls MPI in each kind of callback, on two ranks. Prints the seconds that the slow MPI_Comm_free took. */
#include "program.h"
#include <setjmp.h>
#include <unistd.h>

enum { POLLS = 20000 };

static MPI_Comm with_attribute(MPI_Comm parent, MPI_Comm_copy_attr_function *copy, MPI_Comm_delete_attr_function *delete) {
  int key;
  MPI_Comm comm;
  MPI_Comm_dup(parent, &comm);
  MPI_Comm_create_keyval(copy, delete, &key, NULL);
  MPI_Comm_set_attr(comm, key, NULL);
  return comm;
}

FRAME int on_copy(MPI_Comm comm, int key, void *state, void *in, void *out, int *is_copied) {
  int token = 0;
  (void)comm, (void)key, (void)state, (void)in, (void)out;
  *is_copied = 0;
  return MPI_Sendrecv_replace(&token, 1, MPI_INT, peer, 0, peer, 0, WORLD, MPI_STATUS_IGNORE);
}

FRAME void copying(void) {
  MPI_Comm first = with_attribute(WORLD, on_copy, MPI_COMM_NULL_DELETE_FN), second;
  MPI_Comm_dup(first, &second);
  MPI_Barrier(second);
}

#define DELETER(name) FRAME int name(UNUSED MPI_Comm comm, UNUSED int key, UNUSED void *value, UNUSED void *state)
#define UNUSED __attribute__((unused))

static void free_with(MPI_Comm_delete_attr_function *delete) {
  MPI_Comm comm = with_attribute(MPI_COMM_SELF, MPI_COMM_NULL_COPY_FN, delete);
  MPI_Comm_free(&comm);
}

DELETER(innermost) {
  ECHO(8);
  return MPI_SUCCESS;
}

DELETER(outermost) {
  free_with(innermost);
  return MPI_SUCCESS;
}

FRAME void nesting(void) { free_with(outermost); }

__attribute__((optimize("optimize-sibling-calls"))) DELETER(frameless) { return MPI_Barrier(WORLD); }

FRAME void jumping_to_mpi(void) { free_with(frameless); }

DELETER(polling) {
  int flag, token = 0;
  MPI_Request request;
  MPI_Irecv(&token, 1, MPI_INT, 0, 5, MPI_COMM_SELF, &request);
  for (int i = 0; i < POLLS; i++) MPI_Test(&request, &flag, MPI_STATUS_IGNORE);
  MPI_Send(&rank, 1, MPI_INT, 0, 5, MPI_COMM_SELF);
  return MPI_Wait(&request, MPI_STATUS_IGNORE);
}

DELETER(sleeping) {
  usleep(100000);
  if (rank == 0) usleep(100000);
  MPI_Barrier(WORLD);
  usleep(100000);
  return MPI_SUCCESS;
}

FRAME void slowly(MPI_Comm comm) {
  double began = MPI_Wtime();
  MPI_Comm_free(&comm);
  printf("%f\n", MPI_Wtime() - began);
}

static MPI_Request left_open;
static char late[16];

/* Waits for more requests than its caller does, and may be given a handle that the caller has just freed. */
FRAME int on_query(UNUSED void *state, MPI_Status *status) {
  static char in[8];
  MPI_Request requests[8];
  for (int i = 0; i < 8; i++) MPI_Irecv(in + i, 1, MPI_BYTE, 0, 1, MPI_COMM_SELF, &requests[i]);
  for (int i = 0; i < 8; i++) MPI_Send(&rank, 1, MPI_BYTE, 0, 1, MPI_COMM_SELF);
  MPI_Waitall(8, requests, MPI_STATUSES_IGNORE);
  MPI_Status_set_cancelled(status, 0);
  return MPI_Status_set_elements(status, MPI_BYTE, 0);
}

FRAME int on_free(UNUSED void *state) { return MPI_Irecv(late, 16, MPI_BYTE, 0, 3, MPI_COMM_SELF, &left_open); }

static int on_cancel(UNUSED void *state, UNUSED int is_complete) { return MPI_SUCCESS; }

FRAME void wait_for_both(MPI_Request *requests) {
  MPI_Status statuses[2];
  MPI_Waitall(2, requests, statuses);
}

FRAME void generalized(void) {
  char in[32], out[32] = "";
  MPI_Request requests[2];
  MPI_Irecv(in, 32, MPI_BYTE, 0, 2, MPI_COMM_SELF, &requests[0]);
  MPI_Send(out, 32, MPI_BYTE, 0, 2, MPI_COMM_SELF);
  MPI_Grequest_start(on_query, on_free, on_cancel, NULL, &requests[1]);
  MPI_Grequest_complete(requests[1]);
  wait_for_both(requests);
  MPI_Send(out, 16, MPI_BYTE, 0, 3, MPI_COMM_SELF);
  MPI_Wait(&left_open, MPI_STATUS_IGNORE);
}

/* A jump that stays within the handler does not end the call. */
FRAME void on_error(UNUSED MPI_Comm *comm, UNUSED int *code, ...) {
  jmp_buf within;
  if (!setjmp(within)) longjmp(within, 1);
  ECHO(2);
}

FRAME void failing(void) {
  MPI_Errhandler handler;
  MPI_Comm_create_errhandler(on_error, &handler);
  MPI_Comm_set_errhandler(WORLD, handler);
  MPI_Send(&rank, 1, MPI_INT, size, 0, WORLD);
}

/* The library's file drivers call MPI too, some as their last act. */
FRAME void filing(void) {
  MPI_File file;
  MPI_File_open(WORLD, "scratch", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
  MPI_File_write_ordered(file, &rank, 1, MPI_INT, MPI_STATUS_IGNORE);
  MPI_File_sync(file);
  MPI_File_set_size(file, 0);
  MPI_File_close(&file);
}

DELETER(at_the_end) {
  MPI_Comm all;
  MPI_Comm_split(WORLD, 0, -rank, &all);
  MPI_Sendrecv_replace(late, 16, MPI_BYTE, rank, 0, rank, 0, all, MPI_STATUS_IGNORE);
  return MPI_Comm_free(&all);
}

FRAME int ending(void) {
  int key;
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, at_the_end, &key, NULL);
  MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
  return MPI_Finalize();
}

int main(void) {
  start();
  copying();
  nesting();
  jumping_to_mpi();
  free_with(polling);
  slowly(with_attribute(MPI_COMM_SELF, MPI_COMM_NULL_COPY_FN, sleeping));
  generalized();
  failing();
  filing();
  return ending();
}
