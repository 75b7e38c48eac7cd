/* Follows a script: ( and ) open and end a session, s exchanges a message in the newest and S in the oldest,
 * [ and ] are MPI_Init and MPI_Finalize, w exchanges one in the world, and at . rank 0 lingers and each rank stamps. */
#include "rules.h"

static void swap(MPI_Comm comm) {
  int out[3] = {0}, in[3];
  MPI_Request requests[2];
  MPI_Comm_rank(comm, &rank);
  MPI_Irecv(in, 3, MPI_INT, 1 - rank, 0, comm, &requests[0]);
  MPI_Isend(out, 3, MPI_INT, 1 - rank, 0, comm, &requests[1]);
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
}

/* The ranks are reversed, so that a peer is right only if it is translated. */
static void use(MPI_Session session) {
  MPI_Group everyone, reversed;
  MPI_Comm comm, copy;
  MPI_Group_from_session_pset(session, "mpi://WORLD", &everyone);
  MPI_Group_incl(everyone, 2, (int[]){1, 0}, &reversed);
  MPI_Comm_create_from_group(everyone, "pair", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
  MPI_Comm_create(comm, reversed, &copy);
  swap(copy);
  MPI_Comm_free(&copy);
  MPI_Comm_free(&comm);
  MPI_Group_free(&reversed);
  MPI_Group_free(&everyone);
}

int main(int argc, char **argv) {
  MPI_Session sessions[4];
  int open = 0;
  CHECK(argc == 2);
  for (const char *step = argv[1]; *step; step++) {
    if (*step == '(') MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &sessions[open++]);
    if (*step == ')') MPI_Session_finalize(&sessions[--open]);
    if (*step == 's') use(sessions[open - 1]);
    if (*step == 'S') use(sessions[0]);
    if (*step == '[') start();
    if (*step == ']') MPI_Finalize();
    if (*step == 'w') swap(WORLD);
    if (*step == '.' && rank == 0) linger();
    if (*step == '.') stamp("ending");
  }
}
