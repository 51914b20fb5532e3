// All the routines of one instruction set. The build compiles this file once for each set, and
// defines ROUTINES as the name of its function. Each routine is written once, for the type VALUE,
// in a header that one_type.h includes.
#include "primitives/routines/bits.h"

// KIND ends the names of the type's routines, VALUE is the C type, and BITS its size. For an
// integer, WIDE holds any product of two values, and WIDER is what type_wider() gives. SUFFIX ends
// the names of the type's x86 intrinsics.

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
    add_routines_i8(routines, TYPE_I8);
    add_routines_i16(routines, TYPE_I16);
    add_routines_i32(routines, TYPE_I32);
    add_routines_f32(routines, TYPE_F32);
    add_routines_f64(routines, TYPE_F64);
    add_routines_bits(routines);
}
