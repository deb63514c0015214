//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// An outline is seven floats: low x, y, z, high x, y, z and visibility. A viewpoint is five:
// x, y, z, radius and slack. An object starts with an outline, and an eye with two viewpoints.

#define PAIR(at, size, item, x, y) \
	VMOVUPS (at+item*size)(SI), x; VINSERTF128 $1, (at+(item+4)*size)(SI), y, y

// COLUMNS loads four floats from each of eight items, into one register for each float.
#define COLUMNS(at, size, a, b, c, d) \
	PAIR(at, size, 0, X12, Y12); PAIR(at, size, 1, X13, Y13); PAIR(at, size, 2, X14, Y14); PAIR(at, size, 3, X15, Y15); \
	VUNPCKLPS Y13, Y12, a; VUNPCKHPS Y13, Y12, c; VUNPCKLPS Y15, Y14, Y12; VUNPCKHPS Y15, Y14, Y13; \
	VUNPCKHPD Y12, a, b; VUNPCKLPD Y12, a, a; VUNPCKHPD Y13, c, d; VUNPCKLPD Y13, c, c

// GAP leaves in out the square of how far p lies outside low to high. Y11 is zero.
#define GAP(low, high, p, out) \
	VSUBPS p, low, out; VSUBPS high, p, Y15; VMAXPS Y15, out, out; VMAXPS Y11, out, out; VMULPS out, out, out

// WITHIN adds to mask, from bit CX, whether the squared distance Y12 is within the reach Y13.
#define WITHIN(mask) \
	VMULPS Y13, Y13, Y13; VCMPPS $2, Y13, Y12, Y12; VMOVMSKPS Y12, AX; SHLL CX, AX; ORL AX, mask

// SEEN_FROM tests the outlines in Y0 to Y6 against one viewpoint.
#define SEEN_FROM(v, mask) \
	VBROADCASTSS 0(v), Y14; GAP(Y0, Y3, Y14, Y12); \
	VBROADCASTSS 4(v), Y14; GAP(Y1, Y4, Y14, Y13); VADDPS Y13, Y12, Y12; \
	VBROADCASTSS 8(v), Y14; GAP(Y2, Y5, Y14, Y13); VADDPS Y13, Y12, Y12; \
	VBROADCASTSS 12(v), Y13; VMAXPS Y6, Y13, Y13; VBROADCASTSS 16(v), Y14; VADDPS Y14, Y13, Y13; \
	WITHIN(mask)

#define AXIS(o, at, p, out) \
	VBROADCASTSS at(o), Y10; VBROADCASTSS (at+12)(o), Y14; GAP(Y10, Y14, p, out)

// SEEING tests eight viewpoints against one outline.
#define SEEING(o, x, y, z, radius, slack, mask) \
	AXIS(o, 0, x, Y12); AXIS(o, 4, y, Y13); VADDPS Y13, Y12, Y12; AXIS(o, 8, z, Y13); VADDPS Y13, Y12, Y12; \
	VBROADCASTSS 24(o), Y13; VMAXPS radius, Y13, Y13; VADDPS slack, Y13, Y13; \
	WITHIN(mask)

TEXT ·siftObjectsAVX2(SB), NOSPLIT, $0-40
	MOVQ   run+0(FP), SI
	MOVQ   count+8(FP), DX
	MOVQ   was+16(FP), R8
	MOVQ   now+24(FP), R9
	XORL   CX, CX
	XORL   R10, R10
	XORL   R11, R11
	VXORPS Y11, Y11, Y11

group:
	COLUMNS(0, object__size, Y0, Y1, Y2, Y3)
	COLUMNS(16, object__size, Y4, Y5, Y6, Y7)
	SEEN_FROM(R8, R10)
	SEEN_FROM(R9, R11)
	ADDQ $(8*object__size), SI
	ADDQ $8, CX
	CMPQ CX, DX
	JLT  group
	MOVL R10, before+32(FP)
	MOVL R11, after+36(FP)
	VZEROUPPER
	RET

TEXT ·siftEyesAVX2(SB), NOSPLIT, $0-40
	MOVQ run+0(FP), SI
	MOVQ count+8(FP), DX
	MOVQ was+16(FP), R8
	MOVQ now+24(FP), R9
	XORL CX, CX
	XORL R10, R10
	XORL R11, R11

group:
	COLUMNS(0, eye__size, Y0, Y1, Y2, Y3)
	COLUMNS(16, eye__size, Y4, Y5, Y6, Y7)
	COLUMNS(32, eye__size, Y8, Y9, Y10, Y11)
	VXORPS Y11, Y11, Y11
	SEEING(R8, Y0, Y1, Y2, Y3, Y4, R10)
	SEEING(R9, Y5, Y6, Y7, Y8, Y9, R11)
	ADDQ   $(8*eye__size), SI
	ADDQ   $8, CX
	CMPQ   CX, DX
	JLT    group
	MOVL   R10, before+32(FP)
	MOVL   R11, after+36(FP)
	VZEROUPPER
	RET
