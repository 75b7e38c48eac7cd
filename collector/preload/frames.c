#include "frames.h"

#include <string.h>

#include "definitions.h"
#include "files.h"
#include "python.h"
#include "python_code.h"

/* Marks the nodes that are sites; their address is the function's name. */
#define SITE_OBJECT UINT32_MAX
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

static uint32_t child(uint32_t parent, uint32_t object, uint64_t address) {
  struct node *node = find(parent, object, address);
  if (!node->id) {
    node->id = ++last_frame;
    define_begin(WIRE_FRAME);
    define_number(node->id);
    define_number(parent);
    define_number(object);
    define_number(address);
    define_end();
  }
  return node->id;
}

static struct file locate(uintptr_t instruction, uint64_t *address) {
  struct object object;
  *address = is_python_frame(instruction) ? instruction - PYTHON_FRAME : CODE_IN_NO_FILE;
  if (is_python_frame(instruction) || !object_at(instruction, &object)) return (struct file){0};
  *address = instruction - object.bias;
  return file_of(&object, instruction);
}

static bool is_mpi(struct file file) { return file.role == ROLE_BINDING || file.role == ROLE_LIBRARY; }

static uint32_t path_to(const struct walk *walk, size_t innermost, bool hides_mpi) {
  uint32_t frame = walk->truncated ? child(0, 0, TRUNCATED_STACK) : 0;
  for (size_t i = walk->depth; i-- > innermost;) {
    uint64_t address;
    struct file file = locate(walk->frames[i], &address);
    if (file.role == ROLE_PRELOAD || file.role == ROLE_WRAPPERS || (hides_mpi && is_mpi(file))) continue;
    frame = child(frame, file.id, address);
  }
  return frame;
}

uint32_t frame_of(const struct walk *walk) { return path_to(walk, 0, false); }

uint32_t frame_unsampled(uint32_t parent) { return child(parent, 0, WIRE_ADDRESS_UNSAMPLED); }

void frames_forget(void) {
  if (node_count) node_count = COUNT_OF(nodes); /* so the table is emptied only if it is used again */
  last_frame = last_site = 0;
  files_forget();
  python_functions_forget();
}

uint32_t site_of(const struct walk *walk, const char *function, bool is_in_callback) {
  /* Without the binding's frames, a call looks the same from every language. */
  size_t innermost = 0;
  for (uint64_t address; innermost < walk->depth && is_mpi(locate(walk->frames[innermost], &address));) innermost++;
  uint32_t frame = path_to(walk, innermost, is_in_callback);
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
