/* The stack is walked out to the library's nearest frame. The library reaches a callback through a pointer, and
 * its own functions, or a tool's that stand in for them, by name. That call instruction tells the two apart even
 * where the callback has left no frame, because it ends in a jump to MPI. */
#include "origin.h"

#include "dynamic.h"
#include "files.h"

static enum role role_at(uintptr_t instruction) {
  struct object object;
  return object_at(instruction, &object) ? role_of(&object) : ROLE_PROGRAM;
}

static bool is_outer_call(uintptr_t instruction) {
  enum role role = role_at(instruction);
  return role == ROLE_LIBRARY || role == ROLE_WRAPPERS;
}

struct suspect {
  uintptr_t bias;
  const char *function;
};

static int is_tool(struct dl_phdr_info *object, size_t size, void *data) {
  (void)size;
  const struct suspect *suspect = data;
  struct link_map map = dynamic_map(object);
  return map.l_addr == suspect->bias && (dynamic_definition(&map, suspect->function) || dynamic_definition(&map, "MPI_Finalize"));
}

static bool is_in_tool(uintptr_t instruction, const char *function) {
  struct object object;
  return object_at(instruction, &object) && dl_iterate_phdr(is_tool, &(struct suspect){object.bias, function});
}

static bool calls_by_name(uintptr_t instruction) { return machine_calls_by_name((const uint8_t *)instruction + 1); }

enum origin waitall_origin_of(struct thread *thread, struct caller caller) {
  /* Until the library is entered, and after it has returned, only we or a signal handler can call. */
  if (thread->call_end > thread->call_start) return FROM_LIBRARY;
  bool is_own_stack = is_on_stack(thread->stack, caller.sp) && is_on_stack(thread->stack, thread->call_sp);
  uintptr_t last = machine_code_address(caller.return_address) - 1, program = 0;
  if (!is_outer_call(last)) {
    struct walk *walk = &thread->call_walk;
    objects_refresh();
    unwind_caller(walk, thread->stack, caller.frame_pointer, caller.sp, is_outer_call);
    if (!walk->depth) return FROM_LIBRARY;
    last = walk->frames[walk->depth - 1];
    for (size_t i = walk->depth; !program && i-- > 0;)
      if (role_at(walk->frames[i]) == ROLE_PROGRAM) program = walk->frames[i];
    if (walk->has_passed_signal) return FROM_LIBRARY;
    if (!is_outer_call(last)) {
      if (!is_own_stack) return FROM_LIBRARY;
      if (!walk->truncated || caller.sp >= thread->call_sp) return FROM_AFTER_JUMP;
      return program ? FROM_CALLBACK : FROM_LIBRARY; /* such as code that was compiled just in time */
    }
  }
  if (program) return calls_by_name(last) && is_in_tool(program, caller.function) ? FROM_LIBRARY : FROM_CALLBACK;
  return calls_by_name(last) || role_at(last) == ROLE_WRAPPERS ? FROM_LIBRARY : FROM_POINTER;
}
