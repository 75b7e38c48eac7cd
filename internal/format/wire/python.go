package wire

// The addresses, in object 0, of the frames that Python adds to a stack.
const (
	// AddressInterpreter is the parent of the interpreter's outermost frame, in a stack that has Python frames.
	AddressInterpreter = 7
	// AddressPythonCut stands for outer Python frames that were left out.
	AddressPythonCut = 8
	// PythonLineBits is how many low bits of a Python frame's address hold its line. The rest name its PythonFunction.
	PythonLineBits = 32
)
