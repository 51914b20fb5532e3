#include "indices/graph/nodes.h"

#include "base/sort.h"

enum { SPREAD_SAMPLE = 31, SAFE_EXPONENT = 30, MOST_EXPONENT = 120 };

// 1, or for data whose squared distances might leave float32's range, a power of two.
static float common_factor(const Space *space, const Matrix *rows) {
    const size_t count = min_size(rows->rows, SPREAD_SAMPLE);
    double spreads[SPREAD_SAMPLE] = {0};
    for (size_t i = 0; i < count; i++) {
        const float *row = matrix_row(rows, part_start(i, count, rows->rows));
        for (size_t d = 0; d < rows->dim; d++)
            spreads[i] = fmax(spreads[i], fabs((double)row[d] - space->centre[d]));
    }
    sort_doubles(spreads, count);
    const double exponent = spreads[count / 2] > 0 ? logb(spreads[count / 2]) : 0;
    if (fabs(exponent) <= SAFE_EXPONENT)
        return 1;
    return (float)exp2(-fmax(-MOST_EXPONENT, fmin(exponent, MOST_EXPONENT)));
}

static float cosine_factor(double scale) {
    return scale == 0 ? NAN : space_float_scale(scale);
}

Status nodes_create(const Frame *frame, const Matrix *base, int32_t *ids, size_t count,
                    Nodes *nodes, Error *error) {
    *nodes = (Nodes){.frame = frame, .count = count};
    nodes->ids = ids;
    const Matrix as_many = matrix_slice(base, 0, count); // the ids may name any row of the base
    TRY(cpu_points_create(&frame->device->cpu, &frame->space, &as_many, ids, &nodes->points,
                          error));
    const double *scales = nodes->points.scales;
    TRY(ALLOCATE(nodes->factors, scales ? count : 1, error));
    if (!scales)
        nodes->factors[0] = common_factor(&frame->space, base);
    for (size_t node = 0; scales && node < count; node++)
        nodes->factors[node] = cosine_factor(scales[node]);
    nodes->rough =
        (ScaledRows){nodes->points.rows.values, nodes->factors, base->dim, scales != NULL};
    return STATUS_OK;
}

void nodes_destroy(Nodes *nodes) {
    cl_rows_destroy(&nodes->opencl);
    cpu_points_destroy(&nodes->points);
    free(nodes->factors);
    free(nodes->ids);
    *nodes = (Nodes){0};
}

Status nodes_reorder(Nodes *nodes, const Matrix *base, const int32_t *order, Error *error) {
    const Frame *frame = nodes->frame;
    const size_t count = nodes->count;
    int32_t *ids = NULL;
    TRY(ALLOCATE(ids, count, error));
    for (size_t node = 0; node < count; node++)
        ids[node] = nodes->ids[order[node]];
    nodes_destroy(nodes);
    return nodes_create(frame, base, ids, count, nodes, error);
}

Status nodes_upload(Nodes *nodes, Error *error) {
    if (!nodes->frame->device->opencl)
        return STATUS_OK;
    const ClSpace *space = &nodes->frame->opencl;
    TRY(cl_rows_create(space, nodes->count, true, &nodes->opencl, error));
    TRY(cl_write(&nodes->opencl.ids, 0, nodes->ids, nodes->count * sizeof *nodes->ids, error));
    return cl_rows_upload(space, &nodes->points.rows, NULL, 0, nodes->count, &nodes->opencl, error);
}

double nodes_scale_query(const Nodes *nodes, const float *vector, float *scaled) {
    const double scale = space_scale(&nodes->frame->space, vector);
    const float factor = nodes->points.scales ? cosine_factor(scale) : nodes->factors[0];
    for (size_t d = 0; d < nodes->rough.dim; d++)
        scaled[d] = vector[d] * factor;
    return scale;
}
