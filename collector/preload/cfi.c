#include "cfi.h"

#include "dwarf.h"

enum { ENCODING_FORMAT = 0x0f, ENCODING_PC_RELATIVE = 0x10, ENCODING_UDATA4 = 0x03, ENCODING_INDEX_TABLE = 0x3b };

enum {
  CFA_NOP, CFA_SET_LOC, CFA_ADVANCE_LOC1, CFA_ADVANCE_LOC2, CFA_ADVANCE_LOC4, CFA_OFFSET_EXTENDED,
  CFA_RESTORE_EXTENDED, CFA_UNDEFINED, CFA_SAME_VALUE, CFA_REGISTER, CFA_REMEMBER_STATE, CFA_RESTORE_STATE,
  CFA_DEF_CFA, CFA_DEF_CFA_REGISTER, CFA_DEF_CFA_OFFSET, CFA_DEF_CFA_EXPRESSION, CFA_EXPRESSION,
  CFA_OFFSET_EXTENDED_SF, CFA_DEF_CFA_SF, CFA_DEF_CFA_OFFSET_SF, CFA_VAL_OFFSET, CFA_VAL_OFFSET_SF,
  CFA_VAL_EXPRESSION, CFA_NEGATE_RA_STATE = 0x2d, CFA_GNU_ARGS_SIZE = 0x2e,
  CFA_ADVANCE_LOC = 0x40, CFA_OFFSET = 0x80, CFA_RESTORE = 0xc0,
};

/* What the descriptions of many functions share: a CIE. */
struct common {
  uint64_t code_factor;
  int64_t data_factor;
  uint8_t address_encoding;
  bool has_augmentation;
  const uint8_t *program, *end;
};

static uintptr_t read_address(const uint8_t **at, uint8_t encoding) {
  static const uint8_t sizes[8] = {8, 0, 2, 4, 8, 8, 8, 8};
  uintptr_t base = (encoding & 0x70) == ENCODING_PC_RELATIVE ? (uintptr_t)*at : 0;
  size_t size = sizes[encoding & 7];
  if (encoding & 8) return base + (uintptr_t)(size ? dwarf_fixed_signed(at, size) : dwarf_signed(at));
  return base + (size ? dwarf_fixed(at, size) : dwarf_unsigned(at));
}

/* Returns the description (FDE) of the last function that starts at or before the address. */
static const uint8_t *find_description(const uint8_t *index, uintptr_t address) {
  if (!index || index[0] != 1 || index[2] != ENCODING_UDATA4 || index[3] != ENCODING_INDEX_TABLE) return NULL;
  const uint8_t *at = index + 4;
  read_address(&at, index[1]);
  size_t low = 0, high = dwarf_fixed(&at, 4);
  const struct { int32_t function, description; } *table = (const void *)at;
  while (low < high) {
    size_t middle = (low + high) / 2;
    if ((uintptr_t)index + (uintptr_t)(intptr_t)table[middle].function <= address) low = middle + 1;
    else high = middle;
  }
  return low ? index + table[low - 1].description : NULL;
}

static bool read_common(const uint8_t *at, struct common *common, struct frame_rules *rules) {
  uint64_t length = dwarf_fixed(&at, 4);
  *common = (struct common){.end = at + length};
  if (length == UINT32_MAX || dwarf_fixed(&at, 4) != 0) return false;
  uint8_t version = *at++;
  const char *augmentation = (const char *)at;
  at += strlen(augmentation) + 1;
  common->code_factor = dwarf_unsigned(&at);
  common->data_factor = dwarf_signed(&at);
  rules->return_register = version == 1 ? *at++ : dwarf_unsigned(&at);
  rules->is_signal_frame = strchr(augmentation, 'S');
  common->has_augmentation = augmentation[0] == 'z';
  common->program = at;
  if (common->has_augmentation) {
    uint64_t size = dwarf_unsigned(&at);
    common->program = at + size;
    for (const char *letter = augmentation + 1; *letter; letter++) {
      if (*letter == 'R') common->address_encoding = *at;
      if (*letter == 'R' || *letter == 'L') at++;
      if (*letter == 'P') {
        uint8_t encoding = *at++;
        read_address(&at, encoding);
      }
    }
  }
  return version <= 3 && (common->has_augmentation || !augmentation[0]) && rules->return_register < REGISTER_COUNT;
}

static const uint8_t *skip_block(const uint8_t **at) {
  const uint8_t *start = *at;
  uint64_t size = dwarf_unsigned(at);
  *at += size;
  return start;
}

/* Follows one instruction that sets a register's rule; returns false for any other. */
static bool set_rule(uint8_t code, const uint8_t **at, const struct common *common, struct frame_rules *rules) {
  uint64_t target = code >= CFA_OFFSET ? code & 0x3fu : dwarf_unsigned(at);
  struct rule rule = {RULE_SAME, {0}};
  switch (code >= CFA_OFFSET ? code & 0xc0 : code) {
  case CFA_OFFSET:
  case CFA_OFFSET_EXTENDED:
    rule = (struct rule){RULE_SAVED_AT_OFFSET, {(int64_t)dwarf_unsigned(at) * common->data_factor}};
    break;
  case CFA_OFFSET_EXTENDED_SF:
    rule = (struct rule){RULE_SAVED_AT_OFFSET, {dwarf_signed(at) * common->data_factor}};
    break;
  case CFA_VAL_OFFSET: rule = (struct rule){RULE_IS_OFFSET, {(int64_t)dwarf_unsigned(at) * common->data_factor}}; break;
  case CFA_VAL_OFFSET_SF: rule = (struct rule){RULE_IS_OFFSET, {dwarf_signed(at) * common->data_factor}}; break;
  case CFA_REGISTER: rule = (struct rule){RULE_IN_REGISTER, {(int64_t)dwarf_unsigned(at)}}; break;
  case CFA_EXPRESSION: rule = (struct rule){RULE_SAVED_AT_EXPRESSION, {.expression = skip_block(at)}}; break;
  case CFA_VAL_EXPRESSION: rule = (struct rule){RULE_IS_EXPRESSION, {.expression = skip_block(at)}}; break;
  case CFA_UNDEFINED: rule.kind = RULE_UNDEFINED; break;
  case CFA_SAME_VALUE: break;
  case CFA_RESTORE:
  case CFA_RESTORE_EXTENDED:
    if (target < REGISTER_COUNT) rule = rules->initial.registers[target];
    break;
  default: return false;
  }
  if (target < REGISTER_COUNT) rules->row.registers[target] = rule;
  return true;
}

/* Runs a program of instructions from the code address `location` up to `address`. */
static bool run(const uint8_t *at, const uint8_t *end, uintptr_t location, uintptr_t address,
                const struct common *common, struct frame_rules *rules) {
  struct rule_row *row = &rules->row;
  size_t depth = 0;
  while (at < end && location <= address) {
    uint8_t code = *at++;
    switch ((code & 0xc0) == CFA_ADVANCE_LOC ? CFA_ADVANCE_LOC : code) {
    case CFA_NOP:
    case CFA_NEGATE_RA_STATE: break;
    case CFA_GNU_ARGS_SIZE: dwarf_unsigned(&at); break;
    case CFA_SET_LOC: location = read_address(&at, common->address_encoding); break;
    case CFA_ADVANCE_LOC: location += (code & 0x3fu) * common->code_factor; break;
    case CFA_ADVANCE_LOC1: location += dwarf_fixed(&at, 1) * common->code_factor; break;
    case CFA_ADVANCE_LOC2: location += dwarf_fixed(&at, 2) * common->code_factor; break;
    case CFA_ADVANCE_LOC4: location += dwarf_fixed(&at, 4) * common->code_factor; break;
    case CFA_REMEMBER_STATE:
      if (depth == COUNT_OF(rules->remembered)) return false;
      rules->remembered[depth++] = *row;
      break;
    case CFA_RESTORE_STATE:
      if (depth == 0) return false;
      *row = rules->remembered[--depth];
      break;
    case CFA_DEF_CFA:
    case CFA_DEF_CFA_SF:
    case CFA_DEF_CFA_REGISTER:
      row->cfa_expression = NULL;
      row->cfa_register = dwarf_unsigned(&at);
      if (code == CFA_DEF_CFA) row->cfa_offset = (int64_t)dwarf_unsigned(&at);
      if (code == CFA_DEF_CFA_SF) row->cfa_offset = dwarf_signed(&at) * common->data_factor;
      break;
    case CFA_DEF_CFA_OFFSET: row->cfa_offset = (int64_t)dwarf_unsigned(&at); break;
    case CFA_DEF_CFA_OFFSET_SF: row->cfa_offset = dwarf_signed(&at) * common->data_factor; break;
    case CFA_DEF_CFA_EXPRESSION: row->cfa_expression = skip_block(&at); break;
    default:
      if (!set_rule(code, &at, common, rules)) return false;
    }
  }
  return true;
}

bool cfi_rules(const uint8_t *frame_index, uintptr_t address, struct frame_rules *rules) {
  const uint8_t *at = find_description(frame_index, address);
  if (!at) return false;
  uint64_t length = dwarf_fixed(&at, 4);
  const uint8_t *body = at, *end = at + length;
  struct common common;
  if (length == UINT32_MAX || !read_common(body - dwarf_fixed(&at, 4), &common, rules)) return false;
  uintptr_t start = read_address(&at, common.address_encoding);
  rules->function = (struct code_range){start, start + read_address(&at, common.address_encoding & ENCODING_FORMAT)};
  if (!is_in_range(rules->function, address)) return false;
  if (common.has_augmentation) skip_block(&at);
  while (at < end && *at == CFA_NOP) at++;
  rules->is_bare = at == end;

  memset(&rules->row, 0, sizeof rules->row);
  if (!run(common.program, common.end, start, address, &common, rules)) return false;
  rules->initial = rules->row;
  return run(at, end, start, address, &common, rules);
}
