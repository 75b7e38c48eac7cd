package simrecord

import (
	"debug/elf"
	"os"
	"reflect"
	"runtime"
)

// executable describes the running program. What cannot be found out stays zero, which costs only
// disassembly, since the log holds the symbols.
type executable struct {
	path          string
	size, modTime int64
	buildID       []byte
	bias          uintptr // what loading added to ELF virtual addresses
}

func findExecutable() (program executable) {
	program.path, _ = os.Executable()
	if info, err := os.Stat(program.path); err == nil {
		program.size, program.modTime = info.Size(), info.ModTime().UnixNano()
	}
	file, err := elf.Open(program.path)
	if err != nil {
		return program
	}
	defer file.Close()
	if section := file.Section(".note.gnu.build-id"); section != nil {
		const noteHeader = 16 // three words and "GNU\x00"
		if note, err := section.Data(); err == nil && len(note) > noteHeader {
			program.buildID = note[noteHeader:]
		}
	}
	if loaded := entryPoint(); loaded != 0 {
		program.bias = loaded - uintptr(file.Entry)
	}
	return program
}

// linksFunction reports whether the linker kept a function in the program.
func linksFunction(name string) bool {
	pc := reflect.ValueOf(findExecutable).Pointer()
	for before := runtime.FuncForPC(pc); before != nil; before = runtime.FuncForPC(pc - 1) {
		pc = before.Entry()
	}
	for function := runtime.FuncForPC(pc); function != nil; function = runtime.FuncForPC(pc) {
		if function.Name() == name {
			return true
		}
		const stride = 64 // shorter than any function worth looking for
		pc += stride
	}
	return false
}
