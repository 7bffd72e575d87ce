//go:build !purego

#include "textflag.h"

// func asArithmeticFault()
TEXT ·asArithmeticFault(SB), NOSPLIT|NOFRAME, $0-0
	MOVD $8, R0 // SIGFPE
	MOVD $·runtimeHandler(SB), R9
	MOVD (R9), R9
	JMP (R9)

// func asArithmeticFaultAddress() uintptr
TEXT ·asArithmeticFaultAddress(SB), NOSPLIT, $0-8
	MOVD $·asArithmeticFault(SB), R0
	MOVD R0, ret+0(FP)
	RET
