// The routines of one instruction set. Each is written once, for a type of `Value`, in a header
// that one_type.h includes. The build names this file's function ROUTINES.
#include "primitives/routines/bits.h"

// VALUE is the type, and BITS its size. An integer's WIDE holds any product of two, and WIDER is
// what type_wider() says. SUFFIX ends the names of its x86 intrinsics.

#define KIND i8
#define VALUE int8_t
#define BITS 8
#define WIDE int16_t
#define WIDER int16_t
#define SUFFIX epi8
#include "primitives/routines/one_type.h"

#define KIND i16
#define VALUE int16_t
#define BITS 16
#define WIDE int32_t
#define WIDER int32_t
#define SUFFIX epi16
#include "primitives/routines/one_type.h"

#define KIND i32
#define VALUE int32_t
#define BITS 32
#define WIDE int64_t
#define WIDER double
#define SUFFIX epi32
#include "primitives/routines/one_type.h"

#define KIND f32
#define VALUE float
#define BITS 32
#define FLOATING
#define SUFFIX ps
#include "primitives/routines/one_type.h"

#define KIND f64
#define VALUE double
#define BITS 64
#define FLOATING
#define SUFFIX pd
#include "primitives/routines/one_type.h"

void ROUTINES(Routines *routines) {
    enlist_i8(routines, TYPE_I8);
    enlist_i16(routines, TYPE_I16);
    enlist_i32(routines, TYPE_I32);
    enlist_f32(routines, TYPE_F32);
    enlist_f64(routines, TYPE_F64);
    enlist_bits(routines);
}
