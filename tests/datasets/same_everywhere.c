// A seed's data is a promise: these checksums hold on every processor and thread count. They were
// taken from the generators, whose statistics generator_test.c checks.
#include "datasets/generator.h"
#include "tests/support/defaults.h"
#include "tests/support/tap.h"

#include <inttypes.h>
#include <omp.h>

static const uint64_t checksums[] = {0xae2dcb446ff7fd45, 0xe03010ad7884b52b, 0x1243998d6e9ffdc5};

// FNV-1a.
static uint64_t checksum(const Matrix *matrix, uint64_t hash) {
    for (size_t i = 0; i < matrix_bytes(matrix); i++)
        hash = (hash ^ ((const unsigned char *)matrix->values)[i]) * 0x100000001b3;
    return hash;
}

static uint64_t generate(const Generator *generator) {
    void *params = PARAMS_WITH(&generator->params, NULL, {"n", 2000}, {"dim", 33});
    Matrix base = {0}, queries = {0};
    Error error;
    const bool drawn = generate_base(generator, params, &base, &error) == STATUS_OK &&
                       generate_queries(params, &base, &queries, &error) == STATUS_OK;
    const uint64_t hash = drawn ? checksum(&queries, checksum(&base, 0xcbf29ce484222325)) : 0;
    matrix_destroy(&base);
    matrix_destroy(&queries);
    free(params);
    return hash;
}

int main(void) {
    Tap tap = {0};
    for (size_t i = 0; generators[i]; i++) {
        for (int threads = 1; threads <= 3; threads += 2) {
            omp_set_num_threads(threads);
            const uint64_t hash = generate(generators[i]);
            char name[64], cause[64];
            snprintf(name, sizeof name, "%s on %d threads", generators[i]->name, threads);
            snprintf(cause, sizeof cause, "the checksum is 0x%016" PRIx64, hash);
            tap_report(&tap, i < COUNT_OF(checksums) && hash == checksums[i], name, cause);
        }
    }
    return tap_finish(&tap);
}
