/* Smooths a signal with OpenMP, and loses time in two ways that are not MPI's.
 *
 * measure runs on one thread while the others stand idle. Rank 0 waits for the disk in write_restart,
 * and the other ranks wait for rank 0.
 *
 *     mpicc -O2 -g -fopenmp hybrid.c -o hybrid -lm
 *     OMP_NUM_THREADS=2 collect -- mpirun -np 2 --bind-to none ./hybrid
 *     erprint -breakdown
 */
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

enum { POINTS = 1 << 20, STEPS = 100 };

static double signals[2][POINTS];

static void smooth(const double *from, double *to) {
#pragma omp parallel for
    for (int i = 1; i < POINTS - 1; i++) to[i] = (from[i - 1] + from[i + 1]) / 2 + sin(i) / STEPS;
}

static double measure(const double *signal) {
    double sum = 0;
    for (int i = 0; i < POINTS; i++) sum += log1p(fabs(signal[i]));
    return sum;
}

static void write_restart(const double *signal) {
    FILE *file = tmpfile();
    if (!file || fwrite(signal, sizeof *signal, POINTS, file) != POINTS || fflush(file) || fsync(fileno(file)) || fclose(file)) {
        perror("write_restart");
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
}

int main(int argc, char **argv) {
    int rank, level;
    double size = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int step = 0; step < STEPS; step++) {
        double *next = signals[(step + 1) % 2];
        smooth(signals[step % 2], next);
        size = measure(next);
        if (rank == 0) write_restart(next);
        MPI_Allreduce(MPI_IN_PLACE, &size, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    }
    if (rank == 0) printf("size %.3f\n", size);
    return MPI_Finalize();
}
