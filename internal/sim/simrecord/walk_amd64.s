#include "textflag.h"

// func returnAddresses(into []uintptr) int
TEXT ·returnAddresses(SB), NOSPLIT|NOFRAME, $0-32
	MOVQ into_base+0(FP), DI
	MOVQ into_len+8(FP), CX
	MOVQ BP, SI
	XORQ AX, AX

next:
	TESTQ SI, SI
	JZ    done
	CMPQ  AX, CX
	JGE   done
	MOVQ  8(SI), DX
	MOVQ  DX, (DI)(AX*8)
	MOVQ  (SI), SI
	INCQ  AX
	JMP   next

done:
	MOVQ AX, ret+24(FP)
	RET
