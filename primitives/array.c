#include "primitives/array.h"

const char *const array_type_names[TYPE_COUNT + 1] = {"i8",  "i16", "i32", "f32",
                                                      "f64", "bit", "i64", NULL};

double array_get(const Array *array, size_t place) {
    const void *values = array->values;
    switch (array->type) {
    case TYPE_I8:
        return ((const int8_t *)values)[place];
    case TYPE_I16:
        return ((const int16_t *)values)[place];
    case TYPE_I32:
        return ((const int32_t *)values)[place];
    case TYPE_I64:
        return (double)((const int64_t *)values)[place];
    case TYPE_F32:
        return ((const float *)values)[place];
    case TYPE_F64:
        return ((const double *)values)[place];
    default:
        return (double)(((const uint64_t *)values)[place / WORD_BITS] >> place % WORD_BITS & 1);
    }
}

static void set_bit(uint64_t *word, size_t place, bool set) {
    *word = (*word & ~((uint64_t)1 << place)) | (uint64_t)set << place;
}

void array_set(const Array *array, size_t place, double value) {
    void *values = array->values;
    switch (array->type) {
    case TYPE_I8:
        ((int8_t *)values)[place] = (int8_t)value;
        break;
    case TYPE_I16:
        ((int16_t *)values)[place] = (int16_t)value;
        break;
    case TYPE_I32:
        ((int32_t *)values)[place] = (int32_t)value;
        break;
    case TYPE_I64:
        ((int64_t *)values)[place] = (int64_t)value;
        break;
    case TYPE_F32:
        ((float *)values)[place] = (float)value;
        break;
    case TYPE_F64:
        ((double *)values)[place] = value;
        break;
    default:
        set_bit((uint64_t *)values + place / WORD_BITS, place % WORD_BITS, value != 0);
    }
}
