#include "textflag.h"

#define TWICE(x) x; x
#define THRICE(x) x; x; x
#define FIVE_TIMES(x) x; x; x; x; x
#define LINK ADDQ AX, DX
#define EIGHT_LINKS LINK; LINK; LINK; LINK; LINK; LINK; LINK; LINK
#define LINKS_64 EIGHT_LINKS; EIGHT_LINKS; EIGHT_LINKS; EIGHT_LINKS; EIGHT_LINKS; EIGHT_LINKS; EIGHT_LINKS; EIGHT_LINKS
#define ROUND ADDQ AX, DX; ADDQ AX, SI; ADDQ AX, DI; ADDQ AX, R8; ADDQ AX, R9; ADDQ AX, R10; ADDQ AX, R11; ADDQ AX, R12; ADDQ AX, R13
#define FIVE_ROUNDS ROUND; ROUND; ROUND; ROUND; ROUND

TEXT ·rlChain(SB), NOSPLIT, $0-8
	MOVQ steps+0(FP), CX
	MOVQ CX, AX
	PCALIGN $64
step:
	LINKS_64
	LINKS_64
	DECQ CX
	JNZ step
	RET

TEXT ·rlSpread(SB), NOSPLIT, $0-8
	MOVQ steps+0(FP), CX
	MOVQ CX, AX
	PCALIGN $64
step:
	FIVE_ROUNDS
	FIVE_ROUNDS
	FIVE_ROUNDS
	DECQ CX
	JNZ step
	RET

// valgrind knows a request by these rotations, which add up to two full turns.
TEXT ·rlAskValgrind(SB), NOSPLIT, $0-8
	MOVQ request+0(FP), AX
	ROLQ $3, DI
	ROLQ $13, DI
	ROLQ $61, DI
	ROLQ $51, DI
	XCHGQ BX, BX
	RET
