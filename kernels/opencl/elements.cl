// Reads rows in the type that they are stored in, as float32, which holds every value exactly. No
// other source names an element type.
//
// A program is built with POINTS and QUERIES defined as the element types of those rows. Callers
// pass one of these two constants, so the compiler keeps a single case of each switch.
//
// Rows have no padding, so a row is aligned only to its element. No load here needs more.

#define INLINE __attribute__((always_inline))

// Mirrors ElementType in base/vectors.h.
typedef enum { FLOAT32, FLOAT16, UINT8, INT8 } ElementType;

// PoCL splits vload8() into four loads, but joins these into one.
#define EIGHT_OF(type, at)                                                                         \
    (type)((at)[0], (at)[1], (at)[2], (at)[3], (at)[4], (at)[5], (at)[6], (at)[7])

// The address of the value number `i`.
INLINE global const void *value_address(global const void *values, size_t i, ElementType element) {
    switch (element) {
    case FLOAT32:
        return (global const float *)values + i;
    case FLOAT16:
        return (global const ushort *)values + i;
    default:
        return (global const uchar *)values + i;
    }
}

INLINE float load_value(global const void *values, size_t i, ElementType element) {
    switch (element) {
    case FLOAT32:
        return ((global const float *)values)[i];
    case FLOAT16:
        return vload_half(i, (global const half *)values);
    case UINT8:
        return convert_float(((global const uchar *)values)[i]);
    default:
        return convert_float(((global const char *)values)[i]);
    }
}

// The eight values from number `i` on.
INLINE float8 load_eight(global const void *values, size_t i, ElementType element) {
    global const void *at = value_address(values, i, element);
    switch (element) {
    case FLOAT32:
        return EIGHT_OF(float8, (global const float *)at);
    case FLOAT16:
        return vload_half8(0, (global const half *)at);
    case UINT8:
        return convert_float8(EIGHT_OF(uchar8, (global const uchar *)at));
    default:
        return convert_float8(EIGHT_OF(char8, (global const char *)at));
    }
}
