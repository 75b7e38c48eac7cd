#include "frames.h"

#include <string.h>

#include "definitions.h"
#include "files.h"
#include "openmp.h"
#include "python.h"
#include "python_code.h"

/* Marks the nodes that are sites; their address is the function's name. */
#define SITE_OBJECT UINT32_MAX
/* Marks the nodes that have a link, in the upper half of their address. */
#define LINKED_OBJECT (UINT32_MAX - 1)
enum { TRUNCATED_STACK, CODE_IN_NO_FILE };

struct node {
  uint64_t address;
  uint32_t parent, object, id;
};

/* The table is emptied when it fills, which bounds our memory: its nodes are then defined again. */
static struct node nodes[1 << 17];
static size_t node_count;
static uint32_t last_frame, last_site;

/* Returns the node, with an id of 0 if it is new. */
static struct node *find(uint32_t parent, uint32_t object, uint64_t address) {
  if (node_count >= COUNT_OF(nodes) / 4 * 3) {
    memset(nodes, 0, sizeof nodes);
    node_count = 0;
  }
  for (uint64_t slot = hash_mix(hash_mix(parent, address), object);; slot++) {
    struct node *node = &nodes[slot % COUNT_OF(nodes)];
    if (!node->id) {
      node_count++;
      *node = (struct node){address, parent, object, 0};
    }
    if (node->parent == parent && node->object == object && node->address == address) return node;
  }
}

/* Only markers have a link. */
static uint32_t linked_child(uint32_t parent, uint32_t object, uint64_t address, uint32_t link) {
  struct node *node = find(parent, link ? LINKED_OBJECT : object, address | (uint64_t)link << 32);
  if (!node->id) {
    node->id = ++last_frame;
    define_begin(WIRE_FRAME);
    define_number(node->id);
    define_number(parent);
    define_number(object);
    define_number(address);
    if (link) define_number(link);
    define_end();
  }
  return node->id;
}

static uint32_t child(uint32_t parent, uint32_t object, uint64_t address) { return linked_child(parent, object, address, 0); }

static struct file locate(uintptr_t instruction, uint64_t *address) {
  struct object object;
  *address = is_python_frame(instruction) ? instruction - PYTHON_FRAME : CODE_IN_NO_FILE;
  if (is_python_frame(instruction) || !object_at(instruction, &object)) return (struct file){0};
  *address = instruction - object.bias;
  return file_of(&object, instruction);
}

static bool is_mpi(struct file file) { return file.role == ROLE_BINDING || file.role == ROLE_LIBRARY; }

/* A stack is recorded as the processor has it. After each stretch of the OpenMP runtime's frames, with those of the C
 * library that it calls, a marker says what stands in the user's view for all so far:
 *
 *     start_thread > gomp_thread_start > [the opener's site] > sweep._omp_fn.0 > GOMP_barrier > [what called that]
 */
struct path {
  uint32_t frame;
  uint32_t origin;  /* the site for the first stretch, which starts a worker */
  uint32_t entered; /* the first frame of the stretch that the path ends in, or 0 */
  bool ends_in_system;
};

static void leave_runtime(struct path *path) {
  if (path->origin) path->frame = linked_child(path->frame, 0, WIRE_ADDRESS_REGION, path->origin);
  else path->frame = linked_child(path->frame, 0, WIRE_ADDRESS_RUNTIME, path->entered);
  path->origin = path->entered = 0;
}

static struct path path_to(const struct walk *walk, size_t innermost, bool hides_mpi, uint32_t origin) {
  struct path path = {.frame = walk->truncated ? child(0, 0, TRUNCATED_STACK) : 0, .origin = origin};
  for (size_t i = walk->depth; i-- > innermost;) {
    uint64_t address;
    struct file file = locate(walk->frames[i], &address);
    if (file.role == ROLE_PRELOAD || file.role == ROLE_WRAPPERS || (hides_mpi && is_mpi(file))) continue;
    if (path.entered && file.layer == LAYER_OTHER) leave_runtime(&path);
    path.frame = child(path.frame, file.id, address);
    if (!path.entered && file.layer == LAYER_OPENMP) path.entered = path.frame;
    path.ends_in_system = file.layer == LAYER_SYSTEM;
  }
  return path;
}

static uint32_t end_of(struct path path) {
  if (path.entered) leave_runtime(&path);
  return path.frame;
}

uint32_t frame_of(const struct walk *walk) { return end_of(path_to(walk, 0, false, 0)); }

/* A stack that is cut within the runtime, as a blocked thread's often is in libomp, still lies in the thread's one region. */
static uint32_t origin_of(const struct walk *walk, const struct team_sample *team) {
  uint64_t address;
  if (!walk->truncated) return team->origin;
  bool is_cut_in_runtime = walk->depth && locate(walk->frames[walk->depth - 1], &address).layer == LAYER_OPENMP;
  return is_cut_in_runtime && !team->is_nested && !team->is_idle ? team->opener : 0;
}

uint32_t frame_in_team(const struct walk *walk, struct team_sample *team) {
  struct path path = path_to(walk, 0, false, origin_of(walk, team));
  /* A body that ends in a jump to the C library looks like the runtime's own call of it. */
  if (path.entered) team->waits |= !path.ends_in_system;
  else if (!walk->truncated) team->waits = false;
  if (team->is_idle && team->waits) return child(path.frame, 0, WIRE_ADDRESS_IDLE);
  if (team->waits && team->opener && (team->is_at_edge || walk->truncated))
    return linked_child(path.frame, 0, WIRE_ADDRESS_REGION, team->opener);
  return end_of(path);
}

uint32_t frame_marker(uint32_t parent, uint32_t marker) { return child(parent, 0, marker); }

void frames_forget(void) {
  if (node_count) node_count = COUNT_OF(nodes); /* so the table is emptied only if it is used again */
  last_frame = last_site = 0;
  files_forget();
  python_functions_forget();
}

uint32_t site_of(const struct walk *walk, const char *function, bool is_in_callback, uint32_t origin) {
  /* Without the binding's frames, a call looks the same from every language. */
  size_t innermost = 0;
  for (uint64_t address; innermost < walk->depth && is_mpi(locate(walk->frames[innermost], &address));) innermost++;
  uint32_t frame = end_of(path_to(walk, innermost, is_in_callback, origin));
  struct node *node = find(frame, SITE_OBJECT, (uintptr_t)function);
  if (!node->id) {
    node->id = ++last_site;
    define_begin(WIRE_SITE);
    define_number(node->id);
    define_number(frame);
    define_text(function);
    define_end();
  }
  return node->id;
}
