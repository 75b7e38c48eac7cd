/* Where CPython keeps what we read, in bytes. A test holds each row to its version's own headers. */
#pragma once

#include <stdint.h>

enum { PYTHON_OLDEST = 9, PYTHON_NEWEST = 13 };

/* These are the same in every version. */
enum {
  PYTHON_OBJECT_TYPE = 8,
  PYTHON_TYPE_NAME = 24,
  PYTHON_LENGTH = 16, /* of a string, or of bytes */
  PYTHON_BYTES_DATA = 32,
  PYTHON_STRING_HASH = 24,
  PYTHON_STRING_STATE = 32,
  PYTHON_STATE_INTERNED = 3,
  PYTHON_STATE_WIDTH_SHIFT = 2,
  PYTHON_STATE_COMPACT = 1 << 5,
  PYTHON_STATE_ASCII = 1 << 6,
  PYTHON_OWNED_BY_C = 3,
};

struct python_layout {
  /* Of a thread's state. In 3.11 and 3.12, `frame` leads to a C frame, and that to the innermost frame. */
  uint8_t thread_id, frame, c_frame_frame;
  /* Of a frame. `instruction` is a count before 3.11, and then a pointer. `entry` tells where C called the
   * interpreter: in 3.11 it is set in the frame that C called, and later it is the owner of an extra frame. */
  uint8_t previous, code, instruction, entry;
  /* Of a code object. Its name is qualified since 3.11. */
  uint8_t name, file, first_line, line_table, instructions, first_traceable;
  /* Of a string. */
  uint8_t ascii_data, compact_data;
};

/* By minor version. */
static const struct python_layout python_layouts[PYTHON_NEWEST + 1] = {
    [9] = {176, 24, 0, 24, 32, 104, 0, 112, 104, 40, 120, 0, 0, 48, 72},
    [10] = {176, 24, 0, 24, 32, 96, 0, 112, 104, 40, 120, 0, 0, 48, 72},
    [11] = {152, 56, 8, 48, 32, 56, 68, 128, 112, 72, 136, 184, 168, 48, 72},
    [12] = {136, 56, 0, 8, 0, 56, 70, 128, 112, 68, 136, 192, 176, 40, 56},
    [13] = {152, 72, 0, 8, 0, 56, 70, 128, 112, 68, 136, 200, 184, 40, 56},
};
