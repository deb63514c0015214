//go:build !purego

#include "textflag.h"

// func addScaledAVX2(sums, terms *float32, count int, scale float32)
// count is a positive multiple of 32.
TEXT ·addScaledAVX2(SB), NOSPLIT, $0-28
	MOVQ         sums+0(FP), DI
	MOVQ         terms+8(FP), SI
	MOVQ         count+16(FP), CX
	VBROADCASTSS scale+24(FP), Y4

loop:
	VMULPS  (SI), Y4, Y0
	VMULPS  32(SI), Y4, Y1
	VMULPS  64(SI), Y4, Y2
	VMULPS  96(SI), Y4, Y3
	VADDPS  (DI), Y0, Y0
	VADDPS  32(DI), Y1, Y1
	VADDPS  64(DI), Y2, Y2
	VADDPS  96(DI), Y3, Y3
	VMOVUPS Y0, (DI)
	VMOVUPS Y1, 32(DI)
	VMOVUPS Y2, 64(DI)
	VMOVUPS Y3, 96(DI)
	ADDQ    $128, SI
	ADDQ    $128, DI
	SUBQ    $32, CX
	JNZ     loop
	VZEROUPPER
	RET

// The signs, in W X Y Z order, of the terms that a step's X, Y and Z multiply.
DATA signs<>+0(SB)/8, $0x0000000080000000  // - +
DATA signs<>+8(SB)/8, $0x0000000080000000  // - +
DATA signs<>+16(SB)/8, $0x0000000080000000 // - +
DATA signs<>+24(SB)/8, $0x8000000000000000 // + -
DATA signs<>+32(SB)/8, $0x8000000080000000 // - -
DATA signs<>+40(SB)/8, $0x0000000000000000 // + +
GLOBL signs<>(SB), RODATA|NOPTR, $48

DATA newton<>+0(SB)/4, $0x3f000000 // 0.5
DATA newton<>+4(SB)/4, $0x3fc00000 // 1.5
GLOBL newton<>(SB), RODATA|NOPTR, $8

// func turnAVX2(rotations, steps *vec.Quat, count int)
// count is a positive multiple of 2: each half of a register holds one rotation.
TEXT ·turnAVX2(SB), NOSPLIT, $0-24
	MOVQ           rotations+0(FP), DI
	MOVQ           steps+8(FP), SI
	MOVQ           count+16(FP), CX
	VBROADCASTF128 signs<>+0(SB), Y10
	VBROADCASTF128 signs<>+16(SB), Y11
	VBROADCASTF128 signs<>+32(SB), Y12
	VBROADCASTSS   newton<>+0(SB), Y13
	VBROADCASTSS   newton<>+4(SB), Y14

loop:
	VMOVUPS (DI), Y0
	VMOVUPS (SI), Y4
	VPSHUFD $0xB1, Y0, Y1 // X W Z Y
	VPSHUFD $0x4E, Y0, Y2 // Y Z W X
	VPSHUFD $0x1B, Y0, Y3 // Z Y X W
	VXORPS  Y10, Y1, Y1
	VXORPS  Y11, Y2, Y2
	VXORPS  Y12, Y3, Y3
	VPSHUFD $0x55, Y4, Y5
	VPSHUFD $0xAA, Y4, Y6
	VPSHUFD $0xFF, Y4, Y7
	VPSHUFD $0x00, Y4, Y4
	VMULPS  Y4, Y0, Y0
	VMULPS  Y5, Y1, Y1
	VMULPS  Y6, Y2, Y2
	VMULPS  Y7, Y3, Y3
	VADDPS  Y1, Y0, Y0
	VADDPS  Y3, Y2, Y2
	VADDPS  Y2, Y0, Y0

	// Scale by 1.5 - 0.5 n, with n the squared length in every lane.
	VMULPS  Y0, Y0, Y1
	VPSHUFD $0xB1, Y1, Y2
	VADDPS  Y2, Y1, Y1
	VPSHUFD $0x4E, Y1, Y2
	VADDPS  Y2, Y1, Y1
	VMULPS  Y13, Y1, Y1
	VSUBPS  Y1, Y14, Y1
	VMULPS  Y1, Y0, Y0
	VMOVUPS Y0, (DI)
	ADDQ    $32, SI
	ADDQ    $32, DI
	SUBQ    $2, CX
	JNZ     loop
	VZEROUPPER
	RET
