/* Uses MPI_T itself, from before MPI_Init or from after it as the argument says, and prints what it sees. */
#include <string.h>

#include "program.h"

static void start_tools(void) {
  int provided = -1;
  CHECK(MPI_T_init_thread(MPI_THREAD_SINGLE, &provided) == MPI_SUCCESS);
  printf("a level was provided: %d\n", provided >= MPI_THREAD_SINGLE);
}

static MPI_Request sends[3 + 4];

static void queue(int messages) {
  static int sent;
  for (int i = 0; i < messages; i++) MPI_Isend(&rank, 1, MPI_INT, rank, 0, WORLD, &sends[sent++]);
}

static void read_queue_length(void) {
  int index, count;
  unsigned length;
  MPI_Comm comm = WORLD;
  MPI_T_pvar_session session;
  MPI_T_pvar_handle handle;
  CHECK(MPI_T_pvar_session_create(&session) == MPI_SUCCESS);
  if (MPI_T_pvar_get_index("pml_ob1_unexpected_msgq_length", MPI_T_PVAR_CLASS_SIZE, &index) == MPI_SUCCESS) {
    CHECK(MPI_T_pvar_handle_alloc(session, index, &comm, &handle, &count) == MPI_SUCCESS && count == 1);
    CHECK(MPI_T_pvar_read(session, handle, &length) == MPI_SUCCESS);
    printf("waiting: %u\n", length);
    CHECK(MPI_T_pvar_handle_free(session, &handle) == MPI_SUCCESS);
  }
  CHECK(MPI_T_pvar_session_free(&session) == MPI_SUCCESS);
}

int main(int argc, char **argv) {
  CHECK(argc == 2);
  int is_early = !strcmp(argv[1], "before"), value;
  if (is_early) start_tools();
  start();
  if (!is_early) start_tools();
  queue(3);
  read_queue_length();
  CHECK(MPI_T_finalize() == MPI_SUCCESS);
  queue(4);
  for (int i = 0; i < 3 + 4; i++) MPI_Recv(&value, 1, MPI_INT, rank, 0, WORLD, MPI_STATUS_IGNORE);
  MPI_Waitall(3 + 4, sends, MPI_STATUSES_IGNORE);
  return MPI_Finalize();
}
