// Does what a sampler can deadlock in or cut short, on two threads at once.
#include "spin.h"
#include <cstring>
#include <dlfcn.h>
#include <poll.h>
#include <stdexcept>
#include <sys/select.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>
#include <vector>

FRAME void load() {
  FOR_CPU_SECONDS(0.15) {
    void *library = dlopen("libresolv.so.2", RTLD_NOW);
    CHECK(library && dlsym(library, "ns_get16") && dlclose(library) == 0);
  }
  end_part("load()");
}

FRAME void fail() { throw std::runtime_error("expected"); }

FRAME void unwind() {
  FOR_CPU_SECONDS(0.15) {
    try {
      fail();
    } catch (const std::runtime_error &) {
    }
  }
  end_part("unwind()");
}

// A fork that takes longer than the interval restarts for ever under a careless timer.
FRAME void spawn() {
  std::vector<char> large(128 << 20, 1);
  for (int i = 0; i < 5; i++) {
    int status;
    pid_t child = fork();
    if (child == 0) _exit(large[i]);
    CHECK(waitpid(child, &status, 0) == child && WEXITSTATUS(status) == 1);
    status = system("exit 3");
    CHECK(WEXITSTATUS(status) == 3);
    char line[8];
    FILE *pipe = popen("echo said", "r");
    CHECK(pipe && fgets(line, sizeof line, pipe) && !strcmp(line, "said\n") && pclose(pipe) == 0);
  }
}

FRAME void nap() {
  for (int i = 0; i < 40; i++) {
    timeval for_select = {0, 1000};
    timespec for_sleep = {0, 1000000};
    spin(0.001);
    CHECK(poll(nullptr, 0, 1) == 0);
    spin(0.001);
    CHECK(select(0, nullptr, nullptr, nullptr, &for_select) == 0);
    spin(0.001);
    CHECK(nanosleep(&for_sleep, nullptr) == 0);
  }
}

int main() {
  start_at(MPI_THREAD_FUNNELED);
  std::thread other([] { begin_part(), unwind(), load(), nap(); });
  begin_part(), load(), unwind(), nap();
  other.join();
  spawn();
  ECHO(8);
  return MPI_Finalize();
}
