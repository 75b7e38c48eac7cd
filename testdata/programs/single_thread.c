/* Does what a second thread in the process could spoil, and prints the results. */
#define _GNU_SOURCE
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

int capset(cap_user_header_t header, const struct __user_cap_data_struct *data);

/* More than the default size of a thread's stack. */
__thread char private_data[9 << 20];

static int count_descriptors(void) {
  int count = 0;
  DIR *folder = opendir("/proc/self/fd");
  while (readdir(folder)) count++;
  closedir(folder);
  return count;
}

static double created;

static double seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static void *last(void *unused) {
  usleep(50000);
  printf("the last thread ends\n");
  fprintf(stderr, "it lived for %f s\n", seconds() - created);
  return unused;
}

int main(void) {
  usleep(50000);
  printf("descriptors %d\n", count_descriptors());
  for (int file = 3; file < 1024; file++) close(file);
  usleep(30000);
  printf("lowest %d\n", open("/dev/null", O_RDONLY));
  printf("alone %d\n", unshare(CLONE_THREAD) ? errno : 0);
  printf("setuid %d\n", setuid(getuid()));
  struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
  printf("capset %d\n", capset(&header, (struct __user_cap_data_struct[2]){0}));
  printf("setgid %d\n", setgid(getgid() + 1));

  sigset_t one;
  int signal = 0, status = -1;
  sigemptyset(&one);
  sigaddset(&one, SIGTERM);
  sigprocmask(SIG_BLOCK, &one, NULL);
  kill(getpid(), SIGTERM);
  usleep(30000);
  sigwait(&one, &signal);
  printf("signal %d\n", signal);

  if (fork() == 0) _exit(unshare(CLONE_THREAD) ? errno : 0);
  wait(&status);
  printf("child %d\n", status);

  pthread_t thread;
  pthread_attr_t roomy;
  pthread_attr_init(&roomy);
  pthread_attr_setstacksize(&roomy, 2 * sizeof private_data);
  created = seconds();
  pthread_create(&thread, &roomy, last, NULL);
  pthread_exit(NULL);
}
