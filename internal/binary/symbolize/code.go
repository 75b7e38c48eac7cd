package symbolize

import (
	"debug/elf"
	"fmt"
	"io"
)

// Code returns the machine code at an ELF virtual address, if the file is the recorded one.
func Code(object Object, address, size uint64) ([]byte, elf.Machine, error) {
	file, err := openELF(object.Path)
	if err != nil {
		return nil, 0, err
	}
	defer file.close()
	if err := file.verify(object); err != nil {
		return nil, 0, err
	}
	for _, segment := range file.Progs {
		offset := address - segment.Vaddr
		if segment.Type == elf.PT_LOAD && offset < segment.Filesz && size <= segment.Filesz-offset {
			code, err := io.ReadAll(io.NewSectionReader(segment, int64(offset), int64(size)))
			return code, file.Machine, err
		}
	}
	return nil, 0, fmt.Errorf("the file has no code at %#x", address)
}
