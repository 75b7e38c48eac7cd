/* Derives the collector's row of offsets from a Python's own headers, and prints what differs. */
#define Py_BUILD_CORE
#include <Python.h>
#include <frameobject.h>
#include <stddef.h>
#if PY_MINOR_VERSION >= 11
#include <internal/pycore_frame.h>
#endif

#include "python_layout.h"

#define SAME(ours, theirs) if ((size_t)(ours) != (size_t)(theirs)) printf("%s is %zu, not %zu\n", #ours, (size_t)(theirs), (size_t)(ours))
#define AT(ours, type, field) SAME(layout.ours, offsetof(type, field))

int main(void) {
  struct python_layout layout = python_layouts[PY_MINOR_VERSION];
  SAME(PYTHON_OBJECT_TYPE, offsetof(PyObject, ob_type));
  SAME(PYTHON_TYPE_NAME, offsetof(PyTypeObject, tp_name));
  SAME(PYTHON_LENGTH, offsetof(PyVarObject, ob_size));
  SAME(PYTHON_LENGTH, offsetof(PyASCIIObject, length));
  SAME(PYTHON_BYTES_DATA, offsetof(PyBytesObject, ob_sval));
  SAME(PYTHON_STRING_HASH, offsetof(PyASCIIObject, hash));
  static PyASCIIObject interned = {.state.interned = 3}, wide = {.state.kind = 1}, compact = {.state.compact = 1}, ascii = {.state.ascii = 1};
  SAME(PYTHON_STATE_INTERNED, ((uint8_t *)&interned)[PYTHON_STRING_STATE]);
  SAME(1 << PYTHON_STATE_WIDTH_SHIFT, ((uint8_t *)&wide)[PYTHON_STRING_STATE]);
  SAME(PYTHON_STATE_COMPACT, ((uint8_t *)&compact)[PYTHON_STRING_STATE]);
  SAME(PYTHON_STATE_ASCII, ((uint8_t *)&ascii)[PYTHON_STRING_STATE]);
  SAME(layout.ascii_data, sizeof(PyASCIIObject));
  SAME(layout.compact_data, sizeof(PyCompactUnicodeObject));
  AT(thread_id, PyThreadState, thread_id);
  AT(file, PyCodeObject, co_filename);
  AT(first_line, PyCodeObject, co_firstlineno);
#if PY_MINOR_VERSION == 9
  AT(line_table, PyCodeObject, co_lnotab);
#else
  AT(line_table, PyCodeObject, co_linetable);
#endif

#if PY_MINOR_VERSION < 11
  AT(frame, PyThreadState, frame);
  AT(previous, PyFrameObject, f_back);
  AT(code, PyFrameObject, f_code);
  AT(instruction, PyFrameObject, f_lasti);
  AT(name, PyCodeObject, co_name);
#else
  AT(previous, _PyInterpreterFrame, previous);
  AT(name, PyCodeObject, co_qualname);
  AT(instructions, PyCodeObject, co_code_adaptive);
  AT(first_traceable, PyCodeObject, _co_firsttraceable);
#endif

#if PY_MINOR_VERSION == 11
  AT(entry, _PyInterpreterFrame, is_entry);
#elif PY_MINOR_VERSION > 11
  AT(entry, _PyInterpreterFrame, owner);
  SAME(PYTHON_OWNED_BY_C, FRAME_OWNED_BY_CSTACK);
#endif

#if PY_MINOR_VERSION == 11 || PY_MINOR_VERSION == 12
  AT(frame, PyThreadState, cframe);
  AT(c_frame_frame, _PyCFrame, current_frame);
  AT(code, _PyInterpreterFrame, f_code);
  AT(instruction, _PyInterpreterFrame, prev_instr);
#elif PY_MINOR_VERSION == 13
  AT(frame, PyThreadState, current_frame);
  AT(code, _PyInterpreterFrame, f_executable);
  AT(instruction, _PyInterpreterFrame, instr_ptr);
#endif
}
