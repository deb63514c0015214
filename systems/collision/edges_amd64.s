//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// OUTSIDE ORs into Y6 the numbers of one vector that are below low or not below high.
#define OUTSIDE(at, low, high) \
	VMOVUPS at(SI), Y7; VCMPPS $1, low, Y7, Y8; VCMPPS $5, high, Y7, Y7; VORPS Y8, Y7, Y7; VORPS Y7, Y6, Y6

TEXT ·groupsInside(SB), NOSPLIT, $0-32
	MOVQ    rows+0(FP), SI
	MOVQ    groups+8(FP), CX
	MOVQ    within+16(FP), BX
	VMOVUPS (limits_low+0)(BX), Y0
	VMOVUPS (limits_low+32)(BX), Y1
	VMOVUPS (limits_low+64)(BX), Y2
	VMOVUPS (limits_high+0)(BX), Y3
	VMOVUPS (limits_high+32)(BX), Y4
	VMOVUPS (limits_high+64)(BX), Y5
	XORQ    AX, AX

group:
	VXORPS  Y6, Y6, Y6
	OUTSIDE(0, Y0, Y3)
	OUTSIDE(32, Y1, Y4)
	OUTSIDE(64, Y2, Y5)
	VTESTPS Y6, Y6
	JNZ     done
	ADDQ    $96, SI
	INCQ    AX
	CMPQ    AX, CX
	JLT     group

done:
	VZEROUPPER
	MOVQ AX, ret+24(FP)
	RET
