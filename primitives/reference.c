// The reference loops of arithmetic, folds, scans, rearrangements and distances.
#include "primitives/reference.h"

#include <math.h>

void expect(Checker *checker, double value) {
    const size_t place = checker->count++;
    value = checker->in_float32 ? (float)value : value;
    checker->least = value < checker->least ? value : checker->least;
    checker->most = value > checker->most ? value : checker->most;
    if (checker->wrong || place >= checker->found->count ||
        array_get(checker->found, place) == value)
        return;
    checker->wrong = true;
    checker->wrong_place = place;
    checker->wrong_expected = value;
}

#define X(place) array_get(&call->x, place)
#define Y(place) array_get(&call->y, place)

#define EACH_VALUE(name, value)                                                                    \
    void reference_##name(const PrimitiveCall *call, Checker *checker) {                           \
        for (size_t i = 0; i < call->x.count; i++)                                                 \
            expect(checker, value);                                                                \
    }

EACH_VALUE(add, X(i) + Y(i))
EACH_VALUE(subtract, X(i) - Y(i))
EACH_VALUE(multiply, X(i) * Y(i))
EACH_VALUE(divide, X(i) / Y(i))
EACH_VALUE(less, X(i) < Y(i))
EACH_VALUE(equal, X(i) == Y(i))
EACH_VALUE(sqrt, sqrt(X(i)))
EACH_VALUE(reverse, X(call->x.count - 1 - i))

void reference_outer(const PrimitiveCall *call, Checker *checker) {
    for (size_t i = 0; i < call->x.count; i++)
        for (size_t j = 0; j < call->y.count; j++)
            expect(checker, X(i) * Y(j));
}

void reference_sum(const PrimitiveCall *call, Checker *checker) {
    double sum = 0;
    for (size_t i = 0; i < call->x.count; i++)
        sum += X(i);
    expect(checker, sum);
}

void reference_max(const PrimitiveCall *call, Checker *checker) {
    double most = -INFINITY;
    for (size_t i = 0; i < call->x.count; i++)
        most = fmax(most, X(i));
    expect(checker, most);
}

void reference_scan_sum(const PrimitiveCall *call, Checker *checker) {
    const ArrayType type = call->x.type;
    const double half = type_is_float(type) ? INFINITY : ldexp(0.5, (int)type_bits(type));
    double sum = 0;
    for (size_t i = 0; i < call->x.count; i++) {
        sum += X(i);
        sum += sum >= half ? -2 * half : sum < -half ? 2 * half : 0;
        expect(checker, sum);
    }
}

void reference_scan_max(const PrimitiveCall *call, Checker *checker) {
    double most = -INFINITY;
    for (size_t i = 0; i < call->x.count; i++)
        expect(checker, most = fmax(most, X(i)));
}

void reference_scan_xor(const PrimitiveCall *call, Checker *checker) {
    bool odd = false;
    for (size_t i = 0; i < call->x.count; i++)
        expect(checker, odd ^= X(i) != 0);
}

// Serves both select_rows and select, whose rows have a width of 1.
void reference_select(const PrimitiveCall *call, Checker *checker) {
    for (size_t i = 0; i < call->x.count; i++)
        for (size_t j = 0; j < call->width; j++)
            expect(checker, Y((size_t)X(i) * call->width + j));
}

void reference_reshape(const PrimitiveCall *call, Checker *checker) {
    for (size_t i = 0; i < call->length; i++)
        expect(checker, X(i % call->x.count));
}

static void expect_transposed(const PrimitiveCall *call, size_t first, size_t rows,
                              Checker *checker) {
    for (size_t column = 0; column < call->width; column++)
        for (size_t row = 0; row < rows; row++)
            expect(checker, X(first + row * call->width + column));
}

void reference_transpose(const PrimitiveCall *call, Checker *checker) {
    expect_transposed(call, 0, call->x.count / call->width, checker);
}

void reference_pack(const PrimitiveCall *call, Checker *checker) {
    for (size_t first = 0; first < call->x.count; first += PANEL_WIDTH * call->width)
        expect_transposed(call, first, PANEL_WIDTH, checker);
}

// Serves both replicate and compress, whose counts are 0 and 1.
void reference_replicate(const PrimitiveCall *call, Checker *checker) {
    for (size_t i = 0; i < call->x.count; i++)
        for (size_t copies = (size_t)Y(i); copies > 0; copies--)
            expect(checker, X(i));
}

void reference_tile(const PrimitiveCall *call, Checker *checker) {
    const size_t dim = call->width;
    const float *panels = call->x.values, *queries = call->y.values;
    for (const float *query = queries; query < queries + call->y.count; query += dim) {
        for (size_t point = 0; point < call->x.count / dim; point++) {
            const size_t lane = point % PANEL_WIDTH;
            double product = 0;
            for (size_t d = 0; d < dim; d++)
                product += (double)query[d] * panels[(point - lane) * dim + d * PANEL_WIDTH + lane];
            expect(checker, -product);
        }
    }
}

static double squared_distance(const float *a, const float *b, size_t dim) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t d = 0; d < dim; d++)
        sum += ((double)a[d] - b[d]) * ((double)a[d] - b[d]);
    return sum;
}

void reference_nearest(const PrimitiveCall *call, Checker *checker) {
    const size_t dim = call->width;
    const float *points = call->x.values, *queries = call->y.values;
    for (const float *query = queries; query < queries + call->y.count; query += dim) {
        double least = INFINITY;
        size_t nearest = 0;
        for (size_t point = 0; point < call->x.count / dim; point++) {
            const double distance = squared_distance(query, points + point * dim, dim);
            nearest = distance < least ? point : nearest;
            least = fmin(least, distance);
        }
        expect(checker, (double)nearest);
    }
}

void reference_distances(const PrimitiveCall *call, Checker *checker) {
    const float *rows = call->y.values;
    for (size_t i = 0; i < call->x.count; i++)
        expect(checker, squared_distance(rows, rows + (size_t)X(i) * call->width, call->width));
}
