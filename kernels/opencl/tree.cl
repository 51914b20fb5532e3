// What the kernels that grow a random-projection tree share. They have only the GPU shape, and
// indices/proximity/forest.h explains the trees.
//
// A tree grows a level at a time. A level has `parts` equal parts of an order of the nodes. Each
// part draws two ends, project.cl gives its nodes their keys, and median.cl puts the half with the
// lower keys first.

#define LEVEL_PARAMETERS global const uint *order, uint total, uint parts

// A projection as an integer of the same order: see base/float_bits.h.
uint key_of(float projection) {
    const uint bits = as_uint(projection);
    return bits ^ (-(bits >> 31) | 0x80000000u);
}

float projection_of(uint key) {
    return as_float(key ^ (-(~key >> 31) | 0x80000000u));
}
