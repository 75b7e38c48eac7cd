/* Does what a second thread in the process could spoil, and prints the results. */
#define _GNU_SOURCE
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

static int count_descriptors(void) {
  int count = 0;
  DIR *folder = opendir("/proc/self/fd");
  while (readdir(folder)) count++;
  closedir(folder);
  return count;
}

static void *last(void *unused) {
  usleep(50000);
  printf("the last thread ends\n");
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
  pthread_create(&thread, NULL, last, NULL);
  pthread_exit(NULL);
}
