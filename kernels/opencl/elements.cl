// Reads rows in the type that they are stored in, as float32, which holds every value exactly. No
// other source names an element type.
//
// A program is built with POINTS and QUERIES defined as the element types of those rows. Callers
// pass one of these two constants, so the compiler keeps a single case of each switch.
//
// Rows have no padding, so in general a row is aligned only to its element. A GPU reads four values
// at once only from a multiple of their size. So where the dimension is a multiple of 4, a program
// may be built with ALIGNED defined as 1, and then reads only from multiples of 4 values.

#ifndef ALIGNED
#define ALIGNED 0
#endif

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

// NVIDIA's compiler makes four loads of a vloada_half4() from global memory.
INLINE float4 four_halves(uint2 bits) {
    return vload_half4(0, (private const half *)&bits);
}

// The four values from number `i` on.
INLINE float4 load_four(global const void *values, size_t i, ElementType element) {
    if (!ALIGNED)
        return (float4)(load_value(values, i, element), load_value(values, i + 1, element),
                        load_value(values, i + 2, element), load_value(values, i + 3, element));
    global const void *at = value_address(values, i, element);
    switch (element) {
    case FLOAT32:
        return *(global const float4 *)at;
    case FLOAT16:
        return four_halves(*(global const uint2 *)at);
    case UINT8:
        return convert_float4(*(global const uchar4 *)at);
    default:
        return convert_float4(*(global const char4 *)at);
    }
}

// The same from a row of `dim` values. What lies past its end reads as 0.
INLINE float4 load_up_to_four(global const void *row, uint d, uint dim, ElementType element) {
    if (ALIGNED)
        return d < dim ? load_four(row, d, element) : 0;
    return (float4)(d < dim ? load_value(row, d, element) : 0,
                    d + 1 < dim ? load_value(row, d + 1, element) : 0,
                    d + 2 < dim ? load_value(row, d + 2, element) : 0,
                    d + 3 < dim ? load_value(row, d + 3, element) : 0);
}

// The eight values from number `i` on.
INLINE float8 load_eight(global const void *values, size_t i, ElementType element) {
    if (ALIGNED)
        return (float8)(load_four(values, i, element), load_four(values, i + 4, element));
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

INLINE uint element_bytes(ElementType element) {
    return element == FLOAT32 ? 4 : element == FLOAT16 ? 2 : 1;
}

// Of 16 bytes of a row that were read at once, the four values from number 4 * `four` on.
INLINE float4 four_of_chunk(uint4 chunk, uint four, ElementType element) {
    const uint2 halves = four == 0 ? chunk.lo : chunk.hi, words = four < 2 ? chunk.lo : chunk.hi;
    const uint bytes = four % 2 == 0 ? words.x : words.y;
    switch (element) {
    case FLOAT32:
        return as_float4(chunk);
    case FLOAT16:
        return four_halves(halves);
    case UINT8:
        return convert_float4(as_uchar4(bytes));
    default:
        return convert_float4(as_char4(bytes));
    }
}
