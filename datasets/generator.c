#include "datasets/clusters.h"

#include "base/memory.h"

#include <string.h>

const Generator *const generators[] = {&gaussian_generator, &correlated_generator,
                                       &lowrank_generator, NULL};

enum { MOST_AUTO_QUERIES = 15000 };

double generator_auto_queries(const void *params, const DataShape *shape) {
    (void)shape;
    return (double)clamp_size(((const GeneratorParams *)params)->n / 10, 1, MOST_AUTO_QUERIES);
}

// Whether the centres fit shows only in drawing them, which one row is enough for.
static Status draw_one_row(const Generator *generator, const void *params, Error *error) {
    GeneratorParams *single = memory_zeroed(1, generator->params.struct_size, error);
    if (!single)
        return STATUS_FAILED;
    memcpy(single, params, generator->params.struct_size);
    single->n = 1;
    Matrix row = {0};
    const Status status = generate_base(generator, single, &row, error);
    matrix_destroy(&row);
    free(single);
    return status;
}

Status generator_check(const Generator *generator, const void *params, Error *error) {
    const GeneratorParams *common = params;
    if (common->n_queries > common->n)
        return FAIL(
            error, STATUS_BAD_INPUT,
            "n_queries %zu is more than n %zu, and queries come from distinct rows; lower it",
            common->n_queries, common->n);
    TRY(generator->check(params, error));
    return draw_one_row(generator, params, error);
}

Status generate_base(const Generator *generator, const void *params, Matrix *base, Error *error) {
    const GeneratorParams *common = params;
    TRY(matrix_create(common->n, common->dim, base, error));
    return generator->fill(params, base, error);
}

Status generate_queries(const GeneratorParams *params, const Matrix *base, Matrix *queries,
                        Error *error) {
    Random random = random_stream(params->seed, "query rows", 0);
    TRY(matrix_sample(base, params->n_queries, &random, queries, error));
#pragma omp parallel for
    for (size_t row = 0; row < queries->rows; row++) {
        Random noise = random_stream(params->seed, "query noise", row);
        float *query = matrix_row(queries, row);
        for (size_t d = 0; d < queries->dim; d++)
            query[d] = (float)(query[d] + params->query_noise * random_normal(&noise));
    }
    return STATUS_OK;
}
