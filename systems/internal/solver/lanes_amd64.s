//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// These are relax and push for eight constraints, operation for operation. Four
// neighbouring numbers of each lane are loaded and transposed into Y0 to Y3.
//
//	Y4-Y7    scratch           Y8, Y9   the row in hand
//	Y10-Y12  spin of A         Y13-Y15  spin of B
//	AX       constraints       BX       bundle
//	SI, DI   lanes 0 and 4 of the row in hand; DX and R8 are one and three lanes

#define NORMAL(k) (0+32*k)(SP)
#define RELATIVE(k) (96+32*k)(SP)
#define TOTAL(k) (192+32*k)(SP)
#define LINEAR_A(k) (288+32*k)(SP)
#define LINEAR_B(k) (384+32*k)(SP)
#define INVERSE_A 480(SP)
#define INVERSE_B 512(SP)
#define INVERSE 544(SP)
#define PARTING 576(SP)
#define ADDED 608(SP)
#define MASS 640(SP)
#define MOMENTUM 672(SP)
#define LOAD_SUM 704(SP)
#define GRIP 736(SP)
#define CHANGE_SQ 768(SP)
#define FRICTION 800(SP)
#define SLIP_U 832(SP)
#define SLIP_V 864(SP)
#define TANGENT(k) (896+32*k)(SP)
#define BITANGENT(k) (992+32*k)(SP)
#define OLD_U 1088(SP)
#define OLD_V 1120(SP)
#define DRAG_U 1152(SP)
#define DRAG_V 1184(SP)
#define HEADING_U 1216(SP)
#define HEADING_V 1248(SP)
#define SCALE 1280(SP)

#define TRANSPOSE \
	VUNPCKLPS Y1, Y0, Y4; VUNPCKHPS Y1, Y0, Y5; VUNPCKLPS Y3, Y2, Y6; VUNPCKHPS Y3, Y2, Y7; \
	VUNPCKLPD Y6, Y4, Y0; VUNPCKHPD Y6, Y4, Y1; VUNPCKLPD Y7, Y5, Y2; VUNPCKHPD Y7, Y5, Y3

#define LOAD_PAIR(low, high, x, y) VMOVUPS low, x; VINSERTF128 $1, high, y, y
#define STORE_PAIR(low, high, x, y) VMOVUPS x, low; VEXTRACTF128 $1, y, high

#define ROWS(move, at) \
	move((at)(SI), (at)(DI), X0, Y0); \
	move((at)(SI)(DX*1), (at)(DI)(DX*1), X1, Y1); \
	move((at)(SI)(DX*2), (at)(DI)(DX*2), X2, Y2); \
	move((at)(SI)(R8*1), (at)(DI)(R8*1), X3, Y3)
#define LOAD_ROWS(at) ROWS(LOAD_PAIR, at); TRANSPOSE
#define STORE_ROWS(at) TRANSPOSE; ROWS(STORE_PAIR, at)
#define NEXT_ROW ADDQ $row__size, SI; ADDQ $row__size, DI

#define CONSTRAINT(at, lane, x, y) \
	LOAD_PAIR((at+lane*constraint__size)(AX), (at+(lane+4)*constraint__size)(AX), x, y)
#define LOAD_CONSTRAINTS(at) \
	CONSTRAINT(at, 0, X0, Y0); CONSTRAINT(at, 1, X1, Y1); CONSTRAINT(at, 2, X2, Y2); CONSTRAINT(at, 3, X3, Y3); \
	TRANSPOSE

#define BODY(move, side, at, lane, x, y) \
	MOVQ (side+8*lane)(BX), R9; MOVQ (side+8*lane+32)(BX), R10; move((at)(R9), (at)(R10), x, y)
#define BODIES(move, side, at) \
	BODY(move, side, at, 0, X0, Y0); BODY(move, side, at, 1, X1, Y1); \
	BODY(move, side, at, 2, X2, Y2); BODY(move, side, at, 3, X3, Y3)

#define SAVE(x, y, z) VMOVUPS Y0, x; VMOVUPS Y1, y; VMOVUPS Y2, z
#define ADD_TO(value, sum) VADDPS sum, value, Y4; VMOVUPS Y4, sum

// DOT sets out to (Y0, Y1, Y2) dot (x, y, z).
#define DOT(x, y, z, out) \
	VMULPS x, Y0, Y4; VMULPS y, Y1, Y5; VMULPS z, Y2, Y6; VADDPS Y5, Y4, Y4; VADDPS Y6, Y4, out

// MOVE adds (Y0, Y1, Y2) times Y8 to (x, y, z), or subtracts it.
#define MOVE(op, x, y, z) \
	VMULPS Y8, Y0, Y0; VMULPS Y8, Y1, Y1; VMULPS Y8, Y2, Y2; op Y0, x, x; op Y1, y, y; op Y2, z, z

// TURN applies the change of impulse in Y8 to both spins.
#define TURN(at) \
	LOAD_ROWS(at+row_turnA); MOVE(VADDPS, Y10, Y11, Y12); \
	LOAD_ROWS(at+row_turnB); MOVE(VSUBPS, Y13, Y14, Y15)

// CORRECTION sets Y8 to the impulse that would bring a row to its target, given
// the linear part of its speed and where its mass is.
#define CORRECTION(at, speed, keepMass) \
	LOAD_ROWS(at+row_armA); keepMass; DOT(Y10, Y11, Y12, Y8); \
	LOAD_ROWS(at+row_armB); DOT(Y13, Y14, Y15, Y9); \
	VSUBPS speed, Y3, Y3; VSUBPS Y8, Y3, Y8; VADDPS Y9, Y8, Y8; VMULPS MASS, Y8, Y8
#define OWN_MASS VMOVUPS Y3, MASS
#define SAME_MASS NOP

// FOLLOW loads impulse, change, heading and extra, and does row.follow: the result
// is in Y9 and the new heading in Y2.
#define FOLLOW(at) \
	LOAD_ROWS(at+row_impulse); VMULPS MOMENTUM, Y2, Y4; VADDPS Y1, Y4, Y2; VADDPS Y4, Y0, Y9

// PART books a point's change of impulse, in Y8.
#define PART VMULPS INVERSE, Y8, Y4; ADD_TO(Y4, PARTING); ADD_TO(Y8, ADDED)

#define LOAD_BODIES(side, linear, x, y, z) \
	BODIES(LOAD_PAIR, side, Motion_Angular-4); TRANSPOSE; VMOVAPS Y1, x; VMOVAPS Y2, y; VMOVAPS Y3, z; \
	BODIES(LOAD_PAIR, side, Motion_Linear); TRANSPOSE; SAVE(linear(0), linear(1), linear(2))

// STORE_BODIES writes spins (x, y, z), and linear velocities moved by TOTAL times Y8.
#define STORE_BODIES(side, op, linear, x, y, z) \
	VMULPS TOTAL(0), Y8, Y4; VMULPS TOTAL(1), Y8, Y5; VMULPS TOTAL(2), Y8, Y6; \
	VMOVUPS linear(0), Y0; VMOVUPS linear(1), Y1; VMOVUPS linear(2), Y2; \
	op Y4, Y0, Y0; op Y5, Y1, Y1; op Y6, Y2, Y2; VMOVAPS Y2, Y9; VMOVAPS x, Y3; \
	TRANSPOSE; BODIES(STORE_PAIR, side, Motion_Linear); \
	VMOVAPS Y9, Y0; VMOVAPS x, Y1; VMOVAPS y, Y2; VMOVAPS z, Y3; \
	TRANSPOSE; BODIES(STORE_PAIR, side, Motion_Angular-4)

// BEGIN expects AX, BX and SI set, and the rows of a constraint in DX. It leaves
// the number of points in CX.
#define BEGIN \
	IMULQ $row__size, DX; LEAQ (DX)(DX*2), R8; LEAQ (SI)(DX*4), DI; MOVL constraint_points(AX), CX; \
	LOAD_BODIES(bundle_b, LINEAR_B, Y13, Y14, Y15); \
	LOAD_BODIES(bundle_a, LINEAR_A, Y10, Y11, Y12); \
	VSUBPS LINEAR_B(0), Y0, Y0; VSUBPS LINEAR_B(1), Y1, Y1; VSUBPS LINEAR_B(2), Y2, Y2; \
	SAVE(RELATIVE(0), RELATIVE(1), RELATIVE(2)); \
	DIRECTION(constraint_normal, NORMAL, PARTING, INVERSE_A); \
	DIRECTION(constraint_tangent, TANGENT, SLIP_U, INVERSE_B); \
	VADDPS INVERSE_A, Y3, Y3; VMOVUPS Y3, INVERSE; \
	VXORPS Y0, Y0, Y0; VMOVUPS Y0, ADDED

// DIRECTION saves a direction, the relative speed along it and the field after it.
#define DIRECTION(at, direction, speed, fourth) \
	LOAD_CONSTRAINTS(at); SAVE(direction(0), direction(1), direction(2)); VMOVUPS Y3, fourth; \
	DOT(RELATIVE(0), RELATIVE(1), RELATIVE(2), Y4); VMOVUPS Y4, speed

#define SCALED(direction, by) VMULPS direction(0), by, Y0; VMULPS direction(1), by, Y1; VMULPS direction(2), by, Y2

// DRAG works out a tangent's impulse before the limit, and leaves its square in Y8.
#define DRAG(at, slip, keepMass, old, drag, heading) \
	CORRECTION(at, slip, keepMass); FOLLOW(at); VMOVUPS Y9, old; VMOVUPS Y2, heading; \
	VADDPS Y9, Y8, Y8; VMOVUPS Y8, drag; VMULPS Y8, Y8, Y8

// LIMITED_DRAG applies a tangent's impulse, scaled to the limit.
#define LIMITED_DRAG(direction, old, drag, heading) \
	VMOVUPS SCALE, Y0; VMULPS drag, Y0, Y0; VSUBPS old, Y0, Y1; VMOVAPS Y1, Y8; \
	VMOVUPS heading, Y2; VXORPS Y3, Y3, Y3; STORE_ROWS(row_impulse); \
	TURN(0); \
	VMULPS Y8, Y8, Y4; ADD_TO(Y4, CHANGE_SQ); \
	SCALED(direction, Y8); ADD_TO(Y0, TOTAL(0)); ADD_TO(Y1, TOTAL(1)); ADD_TO(Y2, TOTAL(2)); \
	NEXT_ROW

#define END \
	VMOVUPS INVERSE_A, Y8; STORE_BODIES(bundle_a, VADDPS, LINEAR_A, Y10, Y11, Y12); \
	VMOVUPS INVERSE_B, Y8; STORE_BODIES(bundle_b, VSUBPS, LINEAR_B, Y13, Y14, Y15); \
	VZEROUPPER

DATA constants<>+0(SB)/4, $0x219392ef // tiny
DATA constants<>+4(SB)/4, $0x3f800000 // 1
DATA constants<>+8(SB)/4, $0x80000000 // the sign
GLOBL constants<>(SB), RODATA|NOPTR, $12

TEXT ·relaxLanes(SB), 0, $1312-36
	MOVQ constraints+0(FP), AX
	MOVQ rows+8(FP), SI
	MOVQ rowsEach+16(FP), DX
	MOVQ bodies+24(FP), BX
	VBROADCASTSS momentum+32(FP), Y0
	VMOVUPS Y0, MOMENTUM
	BEGIN
	VMOVUPS Y0, LOAD_SUM
	VMOVUPS Y0, GRIP
	VMOVUPS Y0, CHANGE_SQ
	DIRECTION(constraint_bitangent, BITANGENT, SLIP_V, FRICTION)

point:
	CORRECTION(0, PARTING, OWN_MASS)
	FOLLOW(0)
	VXORPS Y4, Y4, Y4
	VADDPS Y9, Y8, Y0
	VMAXPS Y4, Y0, Y0
	VSUBPS Y9, Y0, Y1
	VMOVAPS Y1, Y8
	PART
	ADD_TO(Y0, LOAD_SUM)
	VMULPS Y3, Y0, Y4
	ADD_TO(Y4, GRIP)
	VMULPS Y8, Y8, Y4
	ADD_TO(Y4, CHANGE_SQ)
	STORE_ROWS(row_impulse)
	TURN(0)
	NEXT_ROW
	DECL CX
	JNZ  point

	VMOVUPS ADDED, Y8
	SCALED(NORMAL, Y8)
	SAVE(TOTAL(0), TOTAL(1), TOTAL(2))

	DRAG(0, SLIP_U, OWN_MASS, OLD_U, DRAG_U, HEADING_U)
	VMOVUPS Y8, SCALE
	DRAG(row__size, SLIP_V, SAME_MASS, OLD_V, DRAG_V, HEADING_V)
	VADDPS SCALE, Y8, Y8
	VSQRTPS Y8, Y8
	VBROADCASTSS constants<>+0(SB), Y4
	VADDPS Y4, Y8, Y8
	VMOVUPS FRICTION, Y0
	VMULPS LOAD_SUM, Y0, Y0
	VDIVPS Y8, Y0, Y0
	VBROADCASTSS constants<>+4(SB), Y4
	VMINPS Y4, Y0, Y0
	VMOVUPS Y0, SCALE
	LIMITED_DRAG(TANGENT, OLD_U, DRAG_U, HEADING_U)
	LIMITED_DRAG(BITANGENT, OLD_V, DRAG_V, HEADING_V)

	CMPL constraint_points(AX), $1
	JEQ  done

	// The twist.
	VSUBPS Y13, Y10, Y0
	VSUBPS Y14, Y11, Y1
	VSUBPS Y15, Y12, Y2
	DOT(NORMAL(0), NORMAL(1), NORMAL(2), Y8)
	LOAD_ROWS(row_armB)
	VSUBPS Y8, Y3, Y8
	LOAD_ROWS(row_armA)
	VMULPS Y3, Y8, Y8
	FOLLOW(0)
	VADDPS Y9, Y8, Y0
	VMOVUPS FRICTION, Y4
	VMULPS GRIP, Y4, Y4
	VMINPS Y0, Y4, Y0
	VBROADCASTSS constants<>+8(SB), Y5
	VXORPS Y5, Y4, Y4
	VMAXPS Y0, Y4, Y0
	VSUBPS Y9, Y0, Y1
	VMOVAPS Y1, Y8
	STORE_ROWS(row_impulse)
	TURN(0)

done:
	VMOVUPS CHANGE_SQ, Y0
	VMULPS INVERSE, Y0, Y0
	VMOVUPS Y0, bundle_energies(BX)
	END
	RET

TEXT ·pushLanes(SB), 0, $1312-32
	MOVQ constraints+0(FP), AX
	MOVQ rows+8(FP), SI
	MOVQ rowsEach+16(FP), DX
	MOVQ bodies+24(FP), BX
	BEGIN

point:
	CORRECTION(0, PARTING, OWN_MASS)
	LOAD_ROWS(row_impulse)
	VXORPS Y4, Y4, Y4
	VADDPS Y3, Y8, Y9
	VMAXPS Y4, Y9, Y9
	VSUBPS Y3, Y9, Y8
	VMOVAPS Y9, Y3
	PART
	STORE_ROWS(row_impulse)
	TURN(0)
	NEXT_ROW
	DECL CX
	JNZ  point

	VMOVUPS ADDED, Y8
	SCALED(NORMAL, Y8)
	SAVE(TOTAL(0), TOTAL(1), TOTAL(2))
	END
	RET
