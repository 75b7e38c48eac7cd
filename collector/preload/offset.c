/* The protocol is described in internal/record/clocksync. */
#include "offset.h"

#include <arpa/inet.h>
#include <endian.h>
#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "clock.h"
#include "definitions.h"
#include "environment.h"
#include "log.h"
#include "process.h"

#define ROUNDS 16
#define TIME_LIMIT_NS 100000000u
/* Without any answer only the time of day is left, so a busy host gets longer to give one. */
#define SILENCE_LIMIT_NS 1000000000u
#define RESEND_MS 10

struct packet {
  char token[16];
  uint64_t sent_ns, reference_ns;
};

struct server {
  char token[17], clock[128];
  struct sockaddr_in addresses[16];
  size_t count;
};

struct offset {
  uint64_t monotonic_ns, reference_ns, round_trip_ns;
};

static bool find_server(struct server *server) {
  const char *setting = waitall_getenv("WAITALL_CLOCK");
  char list[257], *rest = list;
  unsigned short port;
  if (!setting || sscanf(setting, "%16s %hu %256s %127[^\n]", server->token, &port, list, server->clock) != 4) return false;
  for (char *text; server->count < COUNT_OF(server->addresses) && (text = strsep(&rest, ","));) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons(port)};
    if (inet_pton(AF_INET, text, &address.sin_addr) == 1) server->addresses[server->count++] = address;
  }
  return server->count > 0;
}

static void ask(int socket, const struct server *server) {
  struct packet request = {0};
  memcpy(request.token, server->token, sizeof request.token);
  for (size_t i = 0; i < server->count; i++) {
    request.sent_ns = clock_ns(CLOCK_MONOTONIC_RAW);
    sendto(socket, &request, sizeof request, 0, (const struct sockaddr *)&server->addresses[i], sizeof server->addresses[i]);
  }
}

/* Takes one reply, if there is any, and from then on asks only the address that gave it. */
static bool receive(int socket, struct server *server, struct offset *offset) {
  struct packet reply;
  struct sockaddr_in from;
  socklen_t size = sizeof from;
  if (recvfrom(socket, &reply, sizeof reply, 0, (struct sockaddr *)&from, &size) != sizeof reply) return false;
  uint64_t round_trip_ns = clock_ns(CLOCK_MONOTONIC_RAW) - reply.sent_ns;
  if (memcmp(reply.token, server->token, sizeof reply.token) != 0) return false;
  *offset = (struct offset){reply.sent_ns + round_trip_ns / 2, le64toh(reply.reference_ns), round_trip_ns};
  server->addresses[0] = from;
  server->count = 1;
  return true;
}

/* Finds the quickest exchange, whose midpoint is the least uncertain. */
static bool measure(struct server *server, struct offset *best) {
  struct pollfd waiting = {.fd = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0), .events = POLLIN};
  if (waiting.fd < 0) return false;
  int answers = 0;
  uint64_t began_ns = clock_ns(CLOCK_MONOTONIC_RAW);
  while (answers < ROUNDS && clock_ns(CLOCK_MONOTONIC_RAW) - began_ns < (answers ? TIME_LIMIT_NS : SILENCE_LIMIT_NS)) {
    ask(waiting.fd, server);
    poll(&waiting, 1, RESEND_MS);
    for (struct offset offset; answers < ROUNDS && receive(waiting.fd, server, &offset); answers++)
      if (answers == 0 || offset.round_trip_ns < best->round_trip_ns) *best = offset;
  }
  close(waiting.fd);
  return answers > 0;
}

static void define_offset(struct offset offset, const char *clock) {
  struct log_lock lock;
  log_lock(&lock);
  define_begin(WIRE_OFFSET);
  define_number(offset.monotonic_ns);
  define_number(offset.reference_ns);
  define_number(offset.round_trip_ns);
  define_text(clock);
  define_end();
  log_unlock(&lock);
}

void waitall_measure_offset(void) {
  static bool unanswered;
  struct server server = {0};
  struct offset best = {0};
  int saved_errno = errno;
  if (waitall_process.active && !unanswered && find_server(&server) && strcmp(server.clock, definitions_clock()) != 0) {
    unanswered = !measure(&server, &best);
    if (!unanswered) define_offset(best, server.clock);
  }
  errno = saved_errno;
}
