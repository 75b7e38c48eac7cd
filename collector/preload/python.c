/* Each time that C calls Python, the interpreter's loop gets one native frame and runs a group of Python frames.
 * So the n-th group belongs at the loop's n-th frame. The counts differ where a signal finds the loop starting or
 * ending, or in a cold part that its symbol leaves out. That is at the inner end, so we count from the outer one
 * if the stack is whole. */
#include "python.h"

#include <string.h>

#include "objects.h"
#include "python_code.h"
#include "python_interpreter.h"

/* Leaves room in a walk for the two markers. */
#define MOST_FRAMES (DEEPEST_STACK - 2)

/* A thread's Python frames, innermost first. */
static struct {
  struct {
    uintptr_t address;
    size_t group; /* from 0, for the innermost */
  } frames[MOST_FRAMES];
  size_t depth, groups;
  bool is_cut;
} stack;

/* The code objects met in this walk, so that a recursion reads and witnesses each once. */
static struct met_code {
  uintptr_t code;
  int64_t offset;
  uint32_t function, line;
} met[64];

static void add_frame(struct python_reader *reader, const struct python_interpreter *python, uintptr_t code, int64_t offset) {
  struct met_code *known = &met[hash_mix(0, code) % COUNT_OF(met)];
  if (known->code != code) {
    uintptr_t type = python_read(reader, code + PYTHON_OBJECT_TYPE, 8);
    reader->failed |= python_read(reader, type + PYTHON_TYPE_NAME, 8) != python->code_type_name;
    *known = (struct met_code){code, INT64_MIN, python_function(reader, code), 0};
  }
  if (known->offset != offset) known->line = python_line(reader, code, offset);
  known->offset = offset;
  stack.frames[stack.depth].address = PYTHON_FRAME | (uintptr_t)known->function << WIRE_PYTHON_LINE_BITS | known->line;
  stack.frames[stack.depth++].group = stack.groups;
}

/* Returns whether the frame is the outermost of its group. */
static bool read_frame(struct python_reader *reader, const struct python_interpreter *python, uintptr_t frame) {
  const struct python_layout *layout = reader->layout;
  uintptr_t code = python_witness(reader, frame + layout->code, 8);
  if (reader->version < 11) {
    int64_t count = (int32_t)python_witness(reader, frame + layout->instruction, 4);
    add_frame(reader, python, code, reader->version == 9 ? count : 2 * count);
    return true;
  }
  uint64_t entry = python_read(reader, frame + layout->entry, 1);
  if (reader->version > 11 && entry == PYTHON_OWNED_BY_C) return true;
  int64_t offset = (int64_t)(python_witness(reader, frame + layout->instruction, 8) - code - layout->instructions);
  /* Python's own tracebacks leave out a frame that has not begun, too. */
  if (offset >= 2 * (int64_t)python_read(reader, code + layout->first_traceable, 4)) add_frame(reader, python, code, offset);
  return reader->version == 11 && entry;
}

static bool read_stack(struct walk *walk, const struct python_interpreter *python, pthread_t thread) {
  struct python_reader reader = python_reader_start(python->version, walk);
  memset(met, 0, sizeof met);
  stack.depth = stack.groups = 0;
  uintptr_t frame = python_innermost_frame(&reader, thread);
  /* Stale frames could form a circle. */
  for (size_t steps = 0; frame && !reader.failed && stack.depth < MOST_FRAMES && steps < 3 * MOST_FRAMES; steps++) {
    stack.groups += read_frame(&reader, python, frame);
    frame = python_witness(&reader, frame + reader.layout->previous, 8);
  }
  stack.is_cut = frame;
  if (stack.depth && stack.frames[stack.depth - 1].group == stack.groups) stack.groups++;
  if (reader.failed) walk->proven = false;
  return !reader.failed && stack.depth;
}

static bool is_interpreter(const struct python_interpreter *python, uintptr_t instruction) {
  struct object object;
  return object_at(instruction, &object) && object.start == python->object;
}

static bool is_loop(const struct python_interpreter *python, uintptr_t instruction) {
  return instruction - python->loop < python->loop_size;
}

/* Takes the native frames from `innermost` to before `end` as those among which the interpreter's lie. */
static void mix(struct walk *walk, const struct python_interpreter *python, size_t innermost, size_t end) {
  static uintptr_t native[DEEPEST_STACK];
  size_t depth = walk->depth, loops = 0, placed = 0;
  memcpy(native, walk->frames, depth * sizeof *native);
  for (size_t i = innermost; i < end; i++) loops += is_loop(python, native[i]);
  bool is_whole = !walk->truncated && !stack.is_cut && loops <= stack.groups + 1;
  /* How many groups lie within the native frames passed so far. */
  ptrdiff_t groups = is_whole ? (ptrdiff_t)stack.groups - (ptrdiff_t)loops : 0;

  walk->depth = 0;
  for (size_t i = 0; i <= depth; i++) {
    if (i < depth) walk->frames[walk->depth++] = native[i];
    if (i + 1 == end) walk->frames[walk->depth++] = PYTHON_FRAME | WIRE_ADDRESS_INTERPRETER;
    if (i < innermost && i < depth) continue;
    groups += i < depth && is_loop(python, native[i]);
    size_t before = placed;
    while (placed < stack.depth && ((ptrdiff_t)stack.frames[placed].group < groups || i == depth))
      walk->frames[walk->depth++] = stack.frames[placed++].address;
    if (stack.is_cut && placed > before && placed == stack.depth) walk->frames[walk->depth++] = PYTHON_FRAME | WIRE_ADDRESS_PYTHON_CUT;
  }
}

bool python_add_frames(struct walk *walk, pthread_t thread) {
  const struct python_interpreter *python = python_interpreter(walk);
  if (!python) return false;
  /* The root stays, though _start may share the interpreter's file. */
  size_t innermost = 0, end = walk->depth - (walk->depth && !walk->truncated), witness_count = walk->witness_count;
  while (innermost < end && !is_interpreter(python, walk->frames[innermost])) innermost++;
  while (end > innermost && !is_interpreter(python, walk->frames[end - 1])) end--;
  /* A walk that lost its way in an extension, short of the interpreter, still gets its Python callers. */
  if (innermost == end && (!walk->truncated || walk->depth == DEEPEST_STACK)) return false;
  if (read_stack(walk, python, thread)) mix(walk, python, innermost, innermost == end ? 0 : end);
  return walk->witness_count > witness_count;
}
