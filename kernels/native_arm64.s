//go:build !purego

#include "textflag.h"

// func sveBytes() int
TEXT ·sveBytes(SB), NOSPLIT, $0-8
	WORD $0x04BF5020 // rdvl x0, #1
	MOVD R0, ret+0(FP)
	RET

// func zeroBlockID() uint64
TEXT ·zeroBlockID(SB), NOSPLIT, $0-8
	MRS DCZID_EL0, R0
	MOVD R0, ret+0(FP)
	RET
