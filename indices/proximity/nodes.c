#include "indices/proximity/nodes.h"

#include "base/sort.h"
#include "indices/proximity/inversion.h"

enum { SAMPLE_ROWS = 101, SAFE_EXPONENT = 30, WIDEST_RANGE = 90, MOST_EXPONENT = 120 };

// 1, or for data whose squared distances might leave float32's range, a power of two. It suits both
// the small and the large rows if it can, and else the typical one.
static float common_factor(const Matrix *rows) {
    const size_t sampled = min_size(rows->rows, SAMPLE_ROWS);
    double exponents[SAMPLE_ROWS] = {0};
    size_t count = 0;
    for (size_t i = 0; i < sampled; i++) {
        const float *row = matrix_row(rows, part_start(i, sampled, rows->rows));
        double sum = 0;
        for (size_t d = 0; d < rows->dim; d++)
            sum += fabsf(row[d]);
        if (sum > 0)
            exponents[count++] = logb(sum / (double)rows->dim);
    }
    count = max_size(count, 1);
    sort_doubles(exponents, count);
    const double low = exponents[0], high = exponents[count - 1];
    const double middle =
        high - low <= WIDEST_RANGE ? floor((low + high) / 2) : exponents[count / 2];
    if (low >= -SAFE_EXPONENT && high <= SAFE_EXPONENT)
        return 1;
    return (float)exp2(-fmax(-MOST_EXPONENT, fmin(middle, MOST_EXPONENT)));
}

static Status cosine_factors(Nodes *nodes, Error *error) {
    for (size_t node = 0; node < nodes->count; node++) {
        const double scale = nodes->points.scales[node];
        nodes->factors[node] = scale == 0 ? NAN : (float)scale;
        if (scale != 0 && !isnormal(nodes->factors[node]))
            return FAIL(error, STATUS_UNSUPPORTED,
                        "row %d has a length of %.3g, which a graph cannot normalise in float32; "
                        "scale the data",
                        nodes->ids[node], 1 / scale);
    }
    return STATUS_OK;
}

Status nodes_create(const Frame *frame, const Matrix *base, int32_t *ids, size_t count,
                    const double *pole, Nodes *nodes, Error *error) {
    *nodes = (Nodes){.frame = frame, .count = count, .pole = pole, .slack = frame->space.slack};
    nodes->ids = ids;
    const Matrix as_many = matrix_slice(base, 0, count); // the ids may name any row of the base
    TRY(cpu_points_create(&frame->device->cpu, &frame->space, &as_many, ids, &nodes->points,
                          error));
    if (pole)
        inversion_apply(pole, &nodes->points.rows);
    const double *scales = nodes->points.scales;
    TRY(ALLOCATE(nodes->factors, scales ? count : 1, error));
    nodes->rough =
        (ScaledRows){nodes->points.rows.values, nodes->factors, base->dim, scales != NULL};
    if (scales)
        return cosine_factors(nodes, error);
    if (frame->space.metric == METRIC_IP)
        nodes->slack = (float)(nodes->slack * space_longest(&frame->space, &nodes->points.rows)) +
                       FLT_MIN * MAX_DIM;
    else
        nodes->factors[0] = common_factor(&nodes->points.rows);
    return STATUS_OK;
}

void nodes_destroy(Nodes *nodes) {
    cl_rows_destroy(&nodes->opencl);
    cpu_points_destroy(&nodes->points);
    free(nodes->factors);
    free(nodes->ids);
    *nodes = (Nodes){0};
}

static void permute(void *items, size_t size, const int32_t *order, size_t count, char *spare) {
    memcpy(spare, items, count * size);
    for (size_t i = 0; i < count; i++)
        memcpy((char *)items + i * size, spare + (size_t)order[i] * size, size);
}

// The rows come from the base again, which spares a second copy of them.
Status nodes_reorder(Nodes *nodes, const Matrix *base, const int32_t *order, Error *error) {
    CpuPoints *points = &nodes->points;
    char *spare = NULL;
    TRY(ALLOCATE(spare, nodes->count * sizeof *points->scales, error));
    permute(nodes->ids, sizeof *nodes->ids, order, nodes->count, spare);
    if (points->scales) {
        permute(points->scales, sizeof *points->scales, order, nodes->count, spare);
        permute(nodes->factors, sizeof *nodes->factors, order, nodes->count, spare);
    }
    free(spare);
    cl_rows_destroy(&nodes->opencl);
    matrix_fill(&points->rows, base, nodes->ids);
    if (nodes->pole)
        inversion_apply(nodes->pole, &points->rows);
    return STATUS_OK;
}

Status nodes_reframe(Nodes *nodes, const Frame *frame, const Matrix *base, const double *pole,
                     Error *error) {
    int32_t *ids = nodes->ids;
    const size_t count = nodes->count;
    nodes->ids = NULL;
    nodes_destroy(nodes);
    return nodes_create(frame, base, ids, count, pole, nodes, error);
}

Status nodes_upload(Nodes *nodes, Error *error) {
    if (!nodes->frame->device->opencl)
        return STATUS_OK;
    const ClSpace *space = &nodes->frame->opencl;
    const Vectors rows = vectors_of(&nodes->points.rows);
    TRY(cl_rows_create(space, rows.element, nodes->count, CL_ROWS_ORDERED | CL_ROWS_QUERIES,
                       &nodes->opencl, error));
    TRY(cl_write(&nodes->opencl.ids, 0, nodes->ids, nodes->count * sizeof *nodes->ids, error));
    return cl_rows_upload(space, &rows, NULL, 0, nodes->count, &nodes->opencl, error);
}

double nodes_scale_query(const Nodes *nodes, const float *vector, float *scaled) {
    const Space *space = &nodes->frame->space;
    const double scale = space_query_scale(space, vector);
    const double factor = space->metric == METRIC_EUCLIDEAN ? nodes->factors[0]
                          : scale == 0                      ? NAN
                                                            : scale;
    for (size_t d = 0; d < nodes->rough.dim; d++)
        scaled[d] = (float)(vector[d] * factor);
    return scale;
}

float nodes_reach(const Nodes *nodes, float distance) {
    const Space *space = &nodes->frame->space;
    return space->metric == METRIC_IP ? link_fold(link_unfold(distance) + nodes->slack)
                                      : 2 * space_limit(space, distance);
}
