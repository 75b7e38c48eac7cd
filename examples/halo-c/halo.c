/* Diffuses several fields over a ring of ranks, each of which holds a strip of rows.
 *
 * At every step a rank sends its edge rows to both neighbours, and one MPI_Waitall completes all its
 * receives. By default each field travels alone. With -packed all fields share one message for each
 * neighbour: the same bytes and the same checksum, in a sixteenth of the messages.
 *
 *     mpicc -O2 -g halo.c -o halo
 *     collect -np 4 -- ./halo
 *     collect -np 4 -- ./halo -packed
 *     erprint diff test.1.er test.2.er
 */
#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

enum { FIELDS = 16, ROWS = 48, COLUMNS = 256, SIDES = 2, STEPS = 500 };

/* A rank's strip of one quantity. Rows 0 and ROWS + 1 mirror the neighbours' edges. */
typedef double field[ROWS + 2][COLUMNS];

/* One of a strip's two borders. */
struct side {
    int neighbour;
    int edge, ghost; /* rows */
    int out, in;     /* tags, which keep the sides apart when both have the same neighbour */
};

static void initialise(field *strip, int rank) {
    for (int f = 0; f < FIELDS; f++)
        for (int i = 1; i <= ROWS; i++)
            for (int j = 0; j < COLUMNS; j++)
                strip[f][i][j] = (f + rank * ROWS + i) * (j + 1L) % 101;
}

/* Sends a message for each field and side. */
static void exchange_each(field *strip, const struct side *sides) {
    MPI_Request requests[2 * SIDES * FIELDS];
    MPI_Status statuses[2 * SIDES * FIELDS];
    int n = 0;
    for (const struct side *s = sides; s < sides + SIDES; s++) {
        for (int f = 0; f < FIELDS; f++) {
            MPI_Irecv(strip[f][s->ghost], COLUMNS, MPI_DOUBLE, s->neighbour, s->in + f, MPI_COMM_WORLD, &requests[n++]);
            MPI_Isend(strip[f][s->edge], COLUMNS, MPI_DOUBLE, s->neighbour, s->out + f, MPI_COMM_WORLD, &requests[n++]);
        }
    }
    MPI_Waitall(n, requests, statuses);
}

/* Sends a message for each side. */
static void exchange_packed(field *strip, const struct side *sides) {
    static double outbox[SIDES][FIELDS][COLUMNS], inbox[SIDES][FIELDS][COLUMNS];
    MPI_Request requests[2 * SIDES];
    MPI_Status statuses[2 * SIDES];
    int n = 0;
    for (int k = 0; k < SIDES; k++) {
        const struct side *s = &sides[k];
        for (int f = 0; f < FIELDS; f++)
            memcpy(outbox[k][f], strip[f][s->edge], sizeof outbox[k][f]);
        MPI_Irecv(inbox[k], FIELDS * COLUMNS, MPI_DOUBLE, s->neighbour, s->in, MPI_COMM_WORLD, &requests[n++]);
        MPI_Isend(outbox[k], FIELDS * COLUMNS, MPI_DOUBLE, s->neighbour, s->out, MPI_COMM_WORLD, &requests[n++]);
    }
    MPI_Waitall(n, requests, statuses);
    for (int k = 0; k < SIDES; k++)
        for (int f = 0; f < FIELDS; f++)
            memcpy(strip[f][sides[k].ghost], inbox[k][f], sizeof inbox[k][f]);
}

/* Takes one Jacobi step. The first and last columns are held at zero. */
static void relax(field next, field now) {
    for (int i = 1; i <= ROWS; i++) {
        next[i][0] = next[i][COLUMNS - 1] = 0;
        for (int j = 1; j < COLUMNS - 1; j++)
            next[i][j] = (now[i - 1][j] + now[i + 1][j] + now[i][j - 1] + now[i][j + 1]) / 4;
    }
}

/* Prints the sum of squares over all ranks. */
static void report(field *strip, int rank) {
    double sum = 0, total = 0;
    for (int f = 0; f < FIELDS; f++)
        for (int i = 1; i <= ROWS; i++)
            for (int j = 0; j < COLUMNS; j++)
                sum += strip[f][i][j] * strip[f][i][j];
    MPI_Reduce(&sum, &total, 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
    if (rank == 0)
        printf("checksum %.9e\n", total);
}

static void solve(bool packed) {
    static field strips[2][FIELDS];
    int rank, size;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    const struct side sides[SIDES] = {
        {.neighbour = (rank + size - 1) % size, .edge = 1, .ghost = 0, .out = 0, .in = FIELDS},
        {.neighbour = (rank + 1) % size, .edge = ROWS, .ghost = ROWS + 1, .out = FIELDS, .in = 0},
    };
    initialise(strips[0], rank);
    for (int step = 0; step < STEPS; step++) {
        field *now = strips[step % 2], *next = strips[(step + 1) % 2];
        if (packed)
            exchange_packed(now, sides);
        else
            exchange_each(now, sides);
        for (int f = 0; f < FIELDS; f++)
            relax(next[f], now[f]);
    }
    report(strips[STEPS % 2], rank);
}

int main(int argc, char **argv) {
    bool packed = argc == 2 && strcmp(argv[1], "-packed") == 0;
    if (argc > 1 && !packed) {
        fprintf(stderr, "usage: %s [-packed]\n", argv[0]);
        return 2;
    }
    MPI_Init(&argc, &argv);
    solve(packed);
    MPI_Finalize();
    return 0;
}
