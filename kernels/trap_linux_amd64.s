//go:build !purego

#include "textflag.h"

// func asArithmeticFault()
TEXT ·asArithmeticFault(SB), NOSPLIT|NOFRAME, $0-0
	MOVL $8, DI // SIGFPE
	MOVQ ·runtimeHandler(SB), AX
	JMP AX

// func asArithmeticFaultAddress() uintptr
TEXT ·asArithmeticFaultAddress(SB), NOSPLIT, $0-8
	LEAQ ·asArithmeticFault(SB), AX
	MOVQ AX, ret+0(FP)
	RET
