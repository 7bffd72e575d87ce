#include "textflag.h"

TEXT ·scalar(SB), NOSPLIT, $0-24
	MOVQ x+0(FP), SI
	MOVQ y+8(FP), DI
	MOVQ trips+16(FP), CX
	XORPS X1, X1
again:
	MOVSS (SI), X0
	MULSS X1, X0
	ADDSS (DI), X0
	MOVSS X0, (DI)
	DECQ CX
	JNZ again
	RET

TEXT ·packed(SB), NOSPLIT, $0-24
	MOVQ x+0(FP), SI
	MOVQ y+8(FP), DI
	MOVQ trips+16(FP), CX
	XORPS X1, X1
again:
	MOVAPS (SI), X0
	MULPS X1, X0
	ADDPS (DI), X0
	MOVAPS X0, (DI)
	DECQ CX
	JNZ again
	RET
