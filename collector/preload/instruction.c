#include "instruction.h"

#if defined(__x86_64__)

/* What follows each opcode, in rows of 16. m: a ModRM byte. 1, 2: so many bytes. z: 4 bytes, or 2 after the size prefix.
 * v: z, or 8 if wide. 8: an address. B, Z: ModRM, then 1 or z. p: it is a prefix. x: it is invalid or stops the program. */
static const char plain_forms[] =
    "mmmm1zxxmmmm1zx." "mmmm1zxxmmmm1zxx" "mmmm1zpxmmmm1zpx" "mmmm1zpxmmmm1zpx"
    "pppppppppppppppp" "................" "xx.mppppzZ1B...." "1111111111111111"
    "BZxBmmmmmmmmmmmm" "..........x....." "8888....1z......" "11111111vvvvvvvv"
    "BB2...BZx.xxx1xx" "mmmmxxx.mmmmmmmm" "11111111zzx1...." "pxppx.mm......mm";
static const char escaped_forms[] =
    "mmmmx.xxxxxxxm.B" "mmmmmmmmmmmmmmmm" "xxxxxxxxmmmmmmmm" "x.x.xxxx.x.xxxxx"
    "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm" "BBBBmmm.xxxxmmmm"
    "zzzzzzzzzzzzzzzz" "mmmmmmmmmmmmmmmm" "xx.mBmxxxxxmBmmm" "mmmmmmmmmxBmmmmm"
    "mmBmBBBm........" "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmx";

enum { MAP_PLAIN, MAP_0F, MAP_0F38, MAP_0F3A };
enum { REX_B = 1, REX_X = 2, REX_R = 4, REX_W = 8 };
#define LONGEST_INSTRUCTION 15

struct fields {
  struct peephole *peephole;
  uintptr_t at;
  bool is_unreadable, is_short, is_memory, is_pc_relative;
  uint8_t rex, map, opcode;
  uint8_t extension, reg, base; /* of the ModRM byte; the base is also its operand if that is a register */
  intptr_t displacement, immediate;
};

static intptr_t take(struct fields *fields, size_t size) {
  uint64_t value = 0;
  for (size_t i = 0; i < size; i++) {
    const uint8_t *byte = peek(fields->peephole, fields->at++);
    if (byte) value |= (uint64_t)*byte << 8 * i;
    else fields->is_unreadable = true;
  }
  return size ? (intptr_t)(value << (64 - 8 * size)) >> (64 - 8 * size) : 0;
}

static uint8_t take_byte(struct fields *fields) { return (uint8_t)take(fields, 1); }

static uint8_t register_of(unsigned bits, bool is_extended) {
  static const uint8_t numbers[8] = {0, 2, 1, 3, 7, 6, 4, 5};
  return is_extended ? 8 + (bits & 7) : numbers[bits & 7];
}

/* Returns the opcode's form. */
static char take_opcode(struct fields *fields) {
  uint8_t byte = take_byte(fields);
  for (int i = 0; plain_forms[byte] == 'p' && i < LONGEST_INSTRUCTION; i++, byte = take_byte(fields)) {
    fields->is_short |= byte == 0x66;
    fields->rex = byte >> 4 == 4 ? byte : 0;
  }
  if (byte == 0x0f) {
    byte = take_byte(fields);
    fields->map = byte == 0x38 ? MAP_0F38 : byte == 0x3a ? MAP_0F3A : MAP_0F;
    if (fields->map != MAP_0F) byte = take_byte(fields);
  } else if (byte == 0xc5 || byte == 0xc4 || byte == 0x62) { /* the two VEX prefixes, and EVEX */
    uint8_t first = take_byte(fields);
    fields->map = byte == 0xc5 ? MAP_0F : first & 7;
    fields->at += byte == 0xc5 ? 0 : byte == 0xc4 ? 1 : 2;
    bool is_evex = byte == 0x62;
    byte = take_byte(fields);
    if (fields->map == MAP_PLAIN) return 'x';
    if (is_evex && fields->map == MAP_0F && escaped_forms[byte] == 'x') return 'm';
  }
  fields->opcode = byte;
  if (fields->map > MAP_0F) return fields->map == MAP_0F3A ? 'B' : 'm';
  return (fields->map == MAP_0F ? escaped_forms : plain_forms)[byte];
}

static void take_operands(struct fields *fields) {
  uint8_t byte = take_byte(fields), mode = byte >> 6, base = byte & 7;
  bool has_index = false;
  fields->extension = byte >> 3 & 7;
  fields->reg = register_of(fields->extension, fields->rex & REX_R);
  fields->is_memory = mode != 3;
  fields->is_pc_relative = mode == 0 && base == 5;
  if (fields->is_memory && base == 4) {
    byte = take_byte(fields);
    base = byte & 7;
    has_index = (byte >> 3 & 7) != 4 || fields->rex & REX_X;
  }
  bool has_no_base = mode == 0 && base == 5;
  fields->base = has_index || has_no_base ? NO_REGISTER : register_of(base, fields->rex & REX_B);
  fields->displacement = take(fields, mode == 1 ? 1 : mode == 2 || has_no_base ? 4 : 0);
}

static size_t immediate_size(const struct fields *fields, char form) {
  bool is_test = fields->map == MAP_PLAIN && (fields->opcode | 1) == 0xf7 && fields->extension < 2;
  if (is_test) form = fields->opcode & 1 ? 'z' : '1';
  switch (form) {
  case '1': case 'B': return 1;
  case '2': return 2;
  case '8': return 8;
  case 'v': return fields->rex & REX_W ? 8 : fields->is_short ? 2 : 4;
  case 'z': case 'Z': return fields->is_short && !(fields->rex & REX_W) ? 2 : 4;
  default: return 0;
  }
}

static struct instruction transfer(enum effect effect, uint8_t to, uint8_t from, intptr_t offset) {
  return (struct instruction){.effect = effect, .to = to, .from = from, .offset = offset};
}

/* Arithmetic matters only on the stack pointer: a register that has to survive is saved and restored by plain moves. */
static struct instruction wide_effect(const struct fields *f) {
  bool is_on_sp = !f->is_memory && f->base == REGISTER_SP;
  switch (f->opcode) {
  case 0x89: return transfer(f->is_memory ? EFFECT_STORE : EFFECT_MOVE, f->base, f->reg, f->displacement);
  case 0x8b: return transfer(f->is_memory ? EFFECT_LOAD : EFFECT_MOVE, f->reg, f->base, f->displacement);
  case 0x8d: return transfer(EFFECT_MOVE, f->reg, f->base, f->displacement);
  case 0x81: case 0x83:
    if (!is_on_sp || f->extension == 7) break;
    if (f->extension == 4) return transfer(EFFECT_ALIGN, REGISTER_SP, NO_REGISTER, -f->immediate);
    if (f->extension != 0 && f->extension != 5) return transfer(EFFECT_MOVE, REGISTER_SP, NO_REGISTER, 0);
    return transfer(EFFECT_MOVE, REGISTER_SP, REGISTER_SP, f->extension ? -f->immediate : f->immediate);
  case 0x01: case 0x21: case 0x29: case 0x03: case 0x23: case 0x2b: case 0x87:
    if (f->opcode & 2 ? f->reg == REGISTER_SP : is_on_sp) return transfer(EFFECT_MOVE, REGISTER_SP, NO_REGISTER, 0);
  }
  return (struct instruction){0};
}

static struct instruction effect_of(const struct fields *f) {
  uintptr_t target = f->at + (uintptr_t)f->immediate, slot = f->is_pc_relative ? f->at + (uintptr_t)f->displacement : 0;
  if (f->map == MAP_0F && f->opcode >> 4 == 8) return (struct instruction){.effect = EFFECT_BRANCH, .target = target};
  if (f->map != MAP_PLAIN) return (struct instruction){0};
  switch (f->opcode) {
  case 0x50 ... 0x57: return transfer(EFFECT_PUSH, NO_REGISTER, register_of(f->opcode, f->rex & REX_B), 0);
  case 0x58 ... 0x5f: return transfer(EFFECT_POP, register_of(f->opcode, f->rex & REX_B), NO_REGISTER, 0);
  case 0x68: case 0x6a: case 0x9c: return transfer(EFFECT_PUSH, NO_REGISTER, NO_REGISTER, 0);
  case 0x8f: case 0x9d: return transfer(f->extension ? EFFECT_TRAP : EFFECT_POP, NO_REGISTER, NO_REGISTER, 0);
  case 0x70 ... 0x7f: case 0xe0 ... 0xe3: return (struct instruction){.effect = EFFECT_BRANCH, .target = target};
  case 0xe8: return (struct instruction){.effect = EFFECT_CALL, .target = target};
  case 0xe9: case 0xeb: return (struct instruction){.effect = EFFECT_JUMP, .target = target};
  case 0xc2: case 0xc3: return (struct instruction){.effect = EFFECT_RETURN};
  case 0xc9: return (struct instruction){.effect = EFFECT_LEAVE};
  case 0xff:
    if (f->extension == 6) return transfer(EFFECT_PUSH, NO_REGISTER, NO_REGISTER, 0);
    if (f->extension != 2 && f->extension != 4) return (struct instruction){0};
    return (struct instruction){.effect = f->extension == 2 ? EFFECT_CALL : EFFECT_JUMP, .target_slot = slot};
  default: return f->rex & REX_W ? wide_effect(f) : (struct instruction){0};
  }
}

bool instruction_at(struct code_reader *code, uintptr_t address, struct instruction *instruction) {
  if (!code->allowance) return false;
  code->allowance--;
  struct fields fields = {.peephole = &code->peephole, .at = address};
  char form = take_opcode(&fields);
  if (form == 'm' || form == 'B' || form == 'Z') take_operands(&fields);
  fields.immediate = take(&fields, immediate_size(&fields, form));
  *instruction = form == 'x' ? (struct instruction){.effect = EFFECT_TRAP} : effect_of(&fields);
  instruction->next = fields.at;
  return !fields.is_unreadable && form != 'p';
}

bool call_before(struct code_reader *code, uintptr_t address, struct instruction *call) {
  /* The forms that name their target come first, since their last bytes may look like a shorter call. */
  static const uint8_t lengths[] = {5, 6, 2, 3, 4, 7};
  for (size_t i = 0; i < COUNT_OF(lengths); i++) {
    if (!instruction_at(code, address - lengths[i], call)) return false;
    if (call->effect == EFFECT_CALL && call->next == address && (!call->target || peek(&code->peephole, call->target))) return true;
  }
  return false;
}

#else

bool instruction_at(struct code_reader *code, uintptr_t address, struct instruction *instruction) {
  (void)code, (void)address, (void)instruction;
  return false;
}

bool call_before(struct code_reader *code, uintptr_t address, struct instruction *call) { return instruction_at(code, address, call); }

#endif
