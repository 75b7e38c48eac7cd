#include "python_interpreter.h"

#include <string.h>

#include "definitions.h"
#include "dynamic.h"
#include "objects.h"
#include "process.h"

static struct python_interpreter found;
static uint64_t found_at_unloads;

static void decline(const char *reason) {
  static bool has_noted;
  char text[160] = "Python functions are not shown: ";
  if (!has_noted) define_note(WIRE_NOTE_PLAIN, strcat(text, reason));
  has_noted = true;
  found.version = 0;
}

/* Before 3.11, only the functions that it exports tell the version without a call. */
static int version_of(const struct link_map *map) {
  const unsigned long *version = dynamic_address(map, "Py_Version");
  if (version) return *version >> 24 == 3 ? (int)(*version >> 16 & 0xff) : 0;
  return dynamic_definition(map, "PyIter_Send") ? 10 : dynamic_definition(map, "PyCMethod_New") ? 9 : 0;
}

static void examine(const struct object *object, struct walk *walk) {
  struct link_map map = {.l_addr = object->bias, .l_ld = object->dynamic};
  const ElfW(Sym) *loop = dynamic_definition(&map, "_PyEval_EvalFrameDefault");
  if (!loop) return;
  found = (struct python_interpreter){version_of(&map), object->start, object->bias + loop->st_value, loop->st_size, 0};
  if (found.version < PYTHON_OLDEST || found.version > PYTHON_NEWEST) return decline("only CPython 3.9 to 3.13 can be read");
  if (dynamic_definition(&map, "_Py_DecRefShared")) return decline("a free-threaded CPython cannot be read");

  /* A program that embeds Python may have its own copy of the type, but that shares the name. */
  struct python_reader reader = python_reader_start(found.version, walk);
  found.code_type_name = python_read(&reader, (uintptr_t)dynamic_address(&map, "PyCode_Type") + PYTHON_TYPE_NAME, 8);
  for (size_t i = 0; i < sizeof "code"; i++) reader.failed |= python_read(&reader, found.code_type_name + i, 1) != (uint8_t)"code"[i];
  if (reader.failed) decline("this CPython is built unusually, or the system forbids process_vm_readv");
}

const struct python_interpreter *python_interpreter(struct walk *walk) {
  struct object object;
  if (found_at_unloads != waitall_process.unloads) {
    found_at_unloads = waitall_process.unloads;
    if (!object_at(found.loop, &object) || object.start != found.object) found = (struct python_interpreter){0};
  }
  uintptr_t examined = 0;
  for (size_t i = 0; i < walk->depth && !found.object; i++) {
    if (!object_at(walk->frames[i], &object) || object.start == examined) continue;
    examined = object.start;
    examine(&object, walk);
  }
  return found.version ? &found : NULL;
}

/* Python keeps a thread's state under a pthread key, with or without its lock. We read the key's value where the
 * C library has it, which works for another thread too and gives a witness. A thread's descriptor holds a block of
 * values, and right after it a list of blocks that starts with that one. */
enum { KEYS_IN_BLOCK = 32, BYTES_PER_KEY = 16, BLOCK_SIZE = KEYS_IN_BLOCK * BYTES_PER_KEY, LONGEST_DESCRIPTOR = 2048 };

static uintptr_t key_blocks(struct python_reader *reader, pthread_t thread) {
  static size_t offset;
  for (size_t at = BLOCK_SIZE; !offset && at < LONGEST_DESCRIPTOR; at += 8)
    if (python_read(reader, thread + at, 8) == thread + at - BLOCK_SIZE) offset = at;
  reader->failed |= !offset;
  return thread + offset;
}

static uintptr_t value_slot(uintptr_t block, size_t key) { return block + key % KEYS_IN_BLOCK * BYTES_PER_KEY + 8; }

static bool holds_state(struct python_reader reader, uintptr_t blocks, size_t key, pthread_t thread) {
  uintptr_t block = python_read(&reader, blocks + key / KEYS_IN_BLOCK * 8, 8);
  uintptr_t state = block ? python_read(&reader, value_slot(block, key), 8) : 0;
  return state && python_read(&reader, state + reader.layout->thread_id, 8) == thread;
}

uintptr_t python_innermost_frame(struct python_reader *reader, pthread_t thread) {
  /* The key is known by its value: the place of its number differs between releases of one version. */
  static size_t key = PTHREAD_KEYS_MAX;
  uintptr_t blocks = key_blocks(reader, thread);
  if (key == PTHREAD_KEYS_MAX || !holds_state(*reader, blocks, key, thread)) {
    size_t other = 0;
    while (other < PTHREAD_KEYS_MAX && !holds_state(*reader, blocks, other, thread)) other++;
    if (other == PTHREAD_KEYS_MAX) return 0;
    if (key != PTHREAD_KEYS_MAX) { /* Python has started again, so threads must forget their stacks */
      waitall_process.unloads++;
      process_changed();
    }
    key = other;
  }
  uintptr_t block = python_read(reader, blocks + key / KEYS_IN_BLOCK * 8, 8);
  uintptr_t frame = python_witness(reader, python_witness(reader, value_slot(block, key), 8) + reader->layout->frame, 8);
  bool has_c_frames = reader->version == 11 || reader->version == 12;
  return has_c_frames ? python_witness(reader, frame + reader->layout->c_frame_frame, 8) : frame;
}
