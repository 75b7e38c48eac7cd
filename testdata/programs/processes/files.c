/* Changes what happens to the log's file. The collector makes its system calls through the syscall below. */
#include "work.h"

#include <dlfcn.h>
#include <linux/magic.h>
#include <stdarg.h>
#include <sys/resource.h>
#include <sys/statfs.h>

static int is_remote;
static __thread int stalls;
static _Atomic int is_stalled, may_go_on;
static long (*next_syscall)(long, ...);

long syscall(long number, ...) {
  long a[6];
  va_list list;
  va_start(list, number);
  for (int i = 0; i < 6; i++) a[i] = va_arg(list, long);
  va_end(list);
  if (!next_syscall) next_syscall = (long (*)(long, ...))dlsym(RTLD_NEXT, "syscall");
  if (number == SYS_fdatasync || number == SYS_fsync) dprintf(STDOUT_FILENO, "synced\n");
  if (number == SYS_fallocate && stalls)
    for (is_stalled = 1; !may_go_on;) usleep(1000);
  return next_syscall(number, a[0], a[1], a[2], a[3], a[4], a[5]);
}

int fstatfs(int file, struct statfs *system) {
  (void)file;
  system->f_type = is_remote ? NFS_SUPER_MAGIC : EXT4_SUPER_MAGIC;
  return 0;
}

static void spin(double seconds) {
  for (double end = cpu_seconds() + seconds; cpu_seconds() < end;) {}
}

static void *stall(void *unused) {
  for (stalls = 1; !may_go_on;) {}
  return unused;
}

static void *spin_briefly(void *unused) { return spin(0.03), unused; }

FRAME static void before(void) { WORK(); }
FRAME static void after(void) { WORK(); }
FRAME static void in_child(void) { WORK(); }
FRAME static void *in_thread(void *unused) { return WORK_AS_THREAD(), unused; }

static void run_thread(void *(*function)(void *)) {
  pthread_t thread;
  CHECK(pthread_create(&thread, NULL, function, NULL) == 0 && pthread_join(thread, NULL) == 0);
}

int main(int argc, char **argv) {
  const char *what = argv[1];
  if (strcmp(what, "stall") == 0) {
    pthread_t stalled;
    if (argc > 2) RUN(before); /* Otherwise the log's first chunk stalls, with the definitions locked. */
    CHECK(pthread_create(&stalled, NULL, stall, NULL) == 0);
    while (!is_stalled) usleep(1000);
    RUN(after);
    if (argc > 2) run_thread(in_thread);
    may_go_on = 1;
    pthread_join(stalled, NULL);
    struct timespec all;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &all);
    if (argc == 2) tell("process", all.tv_sec + all.tv_nsec / 1e9);
  } else if (strcmp(what, "move") == 0) {
    RUN(before);
    CHECK(system(argv[2]) == 0);
    run_thread(in_thread);
    pid_t child = fork();
    if (child == 0) RUN(in_child), _exit(0);
    await_child(child);
  } else if (strcmp(what, "after") == 0) {
    RUN(after);
  } else if (strcmp(what, "limit") == 0) {
    spin(0.03);
    if (argc > 2) setrlimit(RLIMIT_FSIZE, &(struct rlimit){0, 0});
    run_thread(spin_briefly);
  } else {
    is_remote = strcmp(what, "remote") == 0;
    spin(0.03);
  }
  return 0;
}
