#include "primitives/draw.h"

#include "base/random.h"

enum { FLOAT_RANGE = 1000, MOST_SUMMAND = 8, FLOAT_KEY_BITS = 24 };

typedef struct {
    const ArrayQuestion *question;
    Random random;
    uint64_t salt; // of the keys, which both arguments share
    const Array *array;
} Dealer;

// Up to 2^32, with a bias too small to matter, and without a division.
static uint64_t below(Dealer *dealer, uint64_t bound) {
    return (random_next(&dealer->random) >> 32) * bound >> 32;
}

static bool happens(Dealer *dealer, double chance) {
    return random_uniform(&dealer->random, 0, 1) < chance;
}

static double up_to(Dealer *dealer, uint64_t most) {
    return (double)below(dealer, 2 * most + 1) - (double)most;
}

// The value at this share of a type's range, from 0 to below 1.
static double at_share(ArrayType type, double share) {
    if (type_is_float(type))
        return (2 * share - 1) * FLOAT_RANGE;
    const int64_t values = (int64_t)1 << type_bits(type),
                  least = type == TYPE_BIT ? 0 : -values / 2;
    return (double)(least + (int64_t)(share * (double)values));
}

static double any(Dealer *dealer) {
    return at_share(dealer->array->type, random_uniform(&dealer->random, 0, 1));
}

static size_t key_bits(ArrayType type) {
    return type_is_float(type) ? FLOAT_KEY_BITS : min_size(type_bits(type), 32);
}

// Each number below 2^key_bits has a key of its own, scattered over the type's range.
static double key(const Dealer *dealer, uint64_t number) {
    const size_t bits = key_bits(dealer->array->type);
    const uint64_t values = (uint64_t)1 << bits;
    for (size_t round = 0; round < 3; round++) {
        number = (number * 0x9e3779b1 + (dealer->salt >> 16 * round)) & (values - 1);
        number ^= number >> bits / 2;
    }
    return (double)number - (type_is_float(dealer->array->type) ? 0 : (double)values / 2);
}

// A table has at most half of a type's values, so that others can miss it.
static double keyed(Dealer *dealer, Draw draw, size_t place) {
    const size_t values = (size_t)1 << key_bits(dealer->array->type);
    const size_t size = dealer->question->table_size, held = min_size(size, values / 2);
    if (draw == DRAW_SOUGHT)
        return key(dealer, happens(dealer, dealer->question->hit_rate)
                               ? below(dealer, held)
                               : held + below(dealer, values - held));
    return key(dealer, draw == DRAW_KEYS      ? place % held
                       : draw == DRAW_REPEATS ? below(dealer, min_size(size, values))
                                              : place);
}

static double drawn(Dealer *dealer, Draw draw, size_t place) {
    const ArrayQuestion *question = dealer->question;
    const ArrayType type = dealer->array->type;
    const double ramp = ((double)place + 0.5) / (double)dealer->array->count;
    switch (draw) {
    case DRAW_ANY:
        return any(dealer);
    case DRAW_ZEROS:
        return 0;
    case DRAW_OPERANDS: // whose products fit, unless they are not to
        return type_is_float(type) || type == TYPE_BIT || question->overflow
                   ? any(dealer)
                   : up_to(dealer, (uint64_t)1 << (type_bits(type) - 1) / 2);
    case DRAW_POSITIVE:
        return random_uniform(&dealer->random, 1, FLOAT_RANGE);
    case DRAW_SUMMANDS: // floats whose sums are exact
        return type_is_float(type) ? up_to(dealer, MOST_SUMMAND) : any(dealer);
    case DRAW_MASK:
        return place == 0 || happens(dealer, 1 / (double)question->runs)
                   ? happens(dealer, question->density)
                   : array_get(dealer->array, place - 1);
    case DRAW_INDICES:
        return (double)below(dealer, question->table_size);
    case DRAW_COUNTS:
        return (double)below(dealer, type == TYPE_BIT ? 2 : 2 * question->copies + 1);
    case DRAW_SORTABLE:
        return question->sortedness > 0 && happens(dealer, question->sortedness)
                   ? at_share(type, ramp)
                   : any(dealer);
    case DRAW_ASCENDING:
        return at_share(type, ramp);
    default:
        return keyed(dealer, draw, place);
    }
}

void draw_arguments(const ArrayQuestion *question, uint64_t seed, size_t input, const Call *call) {
    const Primitive *primitive = &primitives[question->primitive];
    Dealer dealer = {question, .random = random_stream(seed, "array", input)};
    dealer.salt = random_next(&dealer.random);
    for (size_t side = 0; side < 2; side++) {
        dealer.array = side ? &call->y : &call->x;
        const Draw draw = side ? primitive->y.draw : primitive->x.draw;
        for (size_t place = 0; place < dealer.array->count; place++)
            array_set(dealer.array, place, drawn(&dealer, draw, place));
    }
}
