#include "python_code.h"

#include <string.h>

#include "definitions.h"

#define LONGEST_TEXT 1024 /* in characters */
#define LONGEST_LINE_TABLE (1 << 24)

/* A direct-mapped cache: a function that falls out of it is merely defined again. */
static struct {
  uint64_t key;
  uint32_t id;
} defined[4096];
static uint32_t last_id;

void python_functions_forget(void) {
  if (last_id) memset(defined, 0, sizeof defined);
  last_id = 0;
}

static char *put_utf8(char *at, uint32_t character) {
  /* Python holds a path's undecodable bytes as these surrogates. */
  if (character < 0x80 || (character >= 0xdc80 && character <= 0xdcff)) {
    *at++ = (char)character;
    return at;
  }
  int more = character < 0x800 ? 1 : character < 0x10000 ? 2 : 3;
  *at++ = (char)(0xff80 >> more | character >> 6 * more);
  while (more-- > 0) *at++ = (char)(0x80 | (character >> 6 * more & 0x3f));
  return at;
}

/* An interned string's hash vouches for it in one word. Another's characters do, up to the zero that ends them. */
static void read_text(struct python_reader *reader, uintptr_t string, char text[4 * LONGEST_TEXT + 1]) {
  uint64_t state = python_witness(reader, string + PYTHON_STRING_STATE, 1), length = python_read(reader, string + PYTHON_LENGTH, 8);
  size_t width = state >> PYTHON_STATE_WIDTH_SHIFT & 7;
  reader->failed |= !(state & PYTHON_STATE_COMPACT) || (width != 1 && width != 2 && width != 4);
  if (length > LONGEST_TEXT) length = LONGEST_TEXT;
  uintptr_t data = string + (state & PYTHON_STATE_ASCII ? reader->layout->ascii_data : reader->layout->compact_data);
  if (state & PYTHON_STATE_INTERNED) python_witness(reader, string + PYTHON_STRING_HASH, 8);
  else for (size_t at = 0; at <= length * width; at += 8) python_witness(reader, data + at, 8);
  for (size_t i = 0; i < length && !reader->failed; i++) text = put_utf8(text, (uint32_t)python_read(reader, data + i * width, width));
  *text = 0;
}

uint32_t python_function(struct python_reader *reader, uintptr_t code) {
  static char name[4 * LONGEST_TEXT + 1], file[4 * LONGEST_TEXT + 1];
  const struct python_layout *layout = reader->layout;
  read_text(reader, python_witness(reader, code + layout->name, 8), name);
  uintptr_t file_string = python_witness(reader, code + layout->file, 8);
  if (file_string != reader->last_file) read_text(reader, file_string, file);
  reader->last_file = file_string;
  uint64_t first_line = python_witness(reader, code + layout->first_line, 4);
  /* Code of one name, file and first line is told apart by its line table's size and start. */
  uintptr_t table = python_witness(reader, code + layout->line_table, 8);
  if (python_witness(reader, table + PYTHON_LENGTH, 8)) python_witness(reader, table + PYTHON_BYTES_DATA, 8);
  if (reader->failed) return 0;

  uint64_t key = hash_mix(hash_mix(hash_text(name), first_line), hash_text(file));
  size_t slot = key % COUNT_OF(defined);
  if (defined[slot].key != key) {
    defined[slot].key = key;
    defined[slot].id = ++last_id;
    define_begin(WIRE_PYTHON_FUNCTION);
    define_number(last_id);
    define_text(name);
    define_number(reader->version >= 11);
    define_text(file);
    define_number(first_line);
    define_end();
  }
  return defined[slot].id;
}

/* A line table is a list of steps, each of which covers some bytes of code and changes the line. */
struct line_table {
  struct python_reader *reader;
  uintptr_t at, end;
  int64_t covered, line;
};

static uint8_t next_byte(struct line_table *table) { return (uint8_t)python_read(table->reader, table->at++, 1); }

static int64_t next_signed(struct line_table *table) {
  uint64_t value = 0;
  for (unsigned shift = 0, byte = 64; byte & 64 && shift < 36; shift += 6) value |= (uint64_t)((byte = next_byte(table)) & 63) << shift;
  return value & 1 ? -(int64_t)(value >> 1) : (int64_t)(value >> 1);
}

/* Each of these takes one step, and tells whether the code that it covers has a line. */

/* In 3.9, the line changes after the code. */
static bool step_3_9(struct line_table *table, int64_t offset) {
  table->covered += next_byte(table);
  int8_t change = (int8_t)next_byte(table);
  if (table->covered <= offset) table->line += change;
  return true;
}

static bool step_3_10(struct line_table *table) {
  table->covered += next_byte(table);
  int8_t change = (int8_t)next_byte(table);
  if (change != INT8_MIN) table->line += change;
  return change != INT8_MIN;
}

/* Since 3.11, only a step's first byte has its top bit set. The columns that follow are of no use here. */
static bool step_3_11(struct line_table *table) {
  enum { ONE_LINE = 10, NO_COLUMNS = 13, LONG, NO_LINE };
  uint8_t first = next_byte(table), form = first >> 3 & 15;
  table->covered += 2 * ((first & 7) + 1);
  if (form == NO_COLUMNS || form == LONG) table->line += next_signed(table);
  else if (form >= ONE_LINE && form < NO_COLUMNS) table->line += form - ONE_LINE;
  while (table->at < table->end && !(python_read(table->reader, table->at, 1) & 0x80)) table->at++;
  return form != NO_LINE;
}

uint32_t python_line(struct python_reader *reader, uintptr_t code, int64_t offset) {
  uintptr_t bytes = python_read(reader, code + reader->layout->line_table, 8), start = bytes + PYTHON_BYTES_DATA;
  uint64_t size = python_read(reader, bytes + PYTHON_LENGTH, 8);
  struct line_table table = {reader, start, start + size, 0, (int32_t)python_read(reader, code + reader->layout->first_line, 4)};
  bool has_line = size <= LONGEST_LINE_TABLE;
  while (size <= LONGEST_LINE_TABLE && table.at < table.end && table.covered <= offset && !reader->failed)
    has_line = reader->version == 9 ? step_3_9(&table, offset) : reader->version == 10 ? step_3_10(&table) : step_3_11(&table);
  return has_line && table.line > 0 && table.line <= INT32_MAX ? (uint32_t)table.line : 0;
}
