#include "primitives/inputs.h"

#include "base/random.h"

enum { FLOAT_RANGE = 1000, MOST_SUMMAND = 8, FLOAT_KEY_BITS = 24 };

typedef struct {
    const ArrayQuestion *question;
    Random random;
    uint64_t salt; // scrambles the keys; both arguments use the same one
    const Array *array;
} InputGenerator;

// A random number below `bound`, which is at most 2^32. It avoids a division, at the cost of a
// negligible bias.
static uint64_t below(InputGenerator *generator, uint64_t bound) {
    return (random_next(&generator->random) >> 32) * bound >> 32;
}

static bool happens(InputGenerator *generator, double chance) {
    return random_uniform(&generator->random, 0, 1) < chance;
}

static double up_to(InputGenerator *generator, uint64_t most) {
    return (double)below(generator, 2 * most + 1) - (double)most;
}

// The value that lies `share` of the way through a type's range, for `share` from 0 to below 1.
static double at_share(ArrayType type, double share) {
    if (type_is_float(type))
        return (2 * share - 1) * FLOAT_RANGE;
    const int64_t values = (int64_t)1 << type_bits(type),
                  least = type == TYPE_BIT ? 0 : -values / 2;
    return (double)(least + (int64_t)(share * (double)values));
}

static double any(InputGenerator *generator) {
    return at_share(generator->array->type, random_uniform(&generator->random, 0, 1));
}

static size_t key_bits(ArrayType type) {
    return type_is_float(type) ? FLOAT_KEY_BITS : min_size(type_bits(type), 32);
}

// Maps each number below 2^key_bits to a different key, scattered over the type's range.
static double key(const InputGenerator *generator, uint64_t number) {
    const size_t bits = key_bits(generator->array->type);
    const uint64_t values = (uint64_t)1 << bits;
    for (size_t round = 0; round < 3; round++) {
        number = (number * 0x9e3779b1 + (generator->salt >> 16 * round)) & (values - 1);
        number ^= number >> bits / 2;
    }
    return (double)number - (type_is_float(generator->array->type) ? 0 : (double)values / 2);
}

// Generates the keys of the lookup primitives. A table holds at most half of the possible keys, so
// that some are left for lookups that miss.
static double next_key(InputGenerator *generator, InputKind kind, size_t place) {
    const size_t values = (size_t)1 << key_bits(generator->array->type);
    const size_t size = generator->question->table_size, held = min_size(size, values / 2);
    if (kind == INPUT_SOUGHT)
        return key(generator, happens(generator, generator->question->hit_rate)
                                  ? below(generator, held)
                                  : held + below(generator, values - held));
    return key(generator, kind == INPUT_KEYS      ? place % held
                          : kind == INPUT_REPEATS ? below(generator, min_size(size, values))
                                                  : place);
}

static double next_value(InputGenerator *generator, InputKind kind, size_t place) {
    const ArrayQuestion *question = generator->question;
    const ArrayType type = generator->array->type;
    const double ramp = ((double)place + 0.5) / (double)generator->array->count;
    switch (kind) {
    case INPUT_ANY:
        return any(generator);
    case INPUT_ZEROS:
        return 0;
    case INPUT_OPERANDS: // small enough for products to fit, unless overflow is wanted
        return type_is_float(type) || type == TYPE_BIT || question->overflow
                   ? any(generator)
                   : up_to(generator, (uint64_t)1 << (type_bits(type) - 1) / 2);
    case INPUT_POSITIVE:
        return random_uniform(&generator->random, 1, FLOAT_RANGE);
    case INPUT_SUMMANDS: // floats are small integers, so that their sums are exact
        return type_is_float(type) ? up_to(generator, MOST_SUMMAND) : any(generator);
    case INPUT_MASK:
        return place == 0 || happens(generator, 1 / (double)question->runs)
                   ? happens(generator, question->density)
                   : array_get(generator->array, place - 1);
    case INPUT_INDICES:
        return (double)below(generator, question->table_size);
    case INPUT_COUNTS:
        return (double)below(generator, type == TYPE_BIT ? 2 : 2 * question->copies + 1);
    case INPUT_SORTABLE:
        return question->sortedness > 0 && happens(generator, question->sortedness)
                   ? at_share(type, ramp)
                   : any(generator);
    case INPUT_ASCENDING:
        return at_share(type, ramp);
    default:
        return next_key(generator, kind, place);
    }
}

void generate_inputs(const ArrayQuestion *question, uint64_t seed, size_t input,
                     const PrimitiveCall *call) {
    const Primitive *primitive = &primitives[question->primitive];
    InputGenerator generator = {question, .random = random_stream(seed, "array", input)};
    generator.salt = random_next(&generator.random);
    for (size_t side = 0; side < 2; side++) {
        generator.array = side ? &call->y : &call->x;
        const InputKind kind = side ? primitive->y.kind : primitive->x.kind;
        for (size_t place = 0; place < generator.array->count; place++)
            array_set(generator.array, place, next_value(&generator, kind, place));
    }
}
