#include "indices/recall/sample.h"

#include "kernels/cpu/points.h"

// The bound lies so many standard errors below the mean, which one sample in 700 would exceed.
enum { STANDARD_ERRORS = 3 };

// A few queries may find nothing at all, and a sample that holds none of them shows no spread. So
// the bound adds such queries to the sample, as Agresti and Coull's interval adds failures.
enum { ADDED_FAILURES = 2 };

// At the recall to be shown, a sample should expect to miss as much as so many whole queries.
enum { EXPECTED_FAILURES = 20 };

Status recall_sample_create(const SampleRequest *request, RecallSample *sample, Error *error) {
    const IndexInput *input = request->input;
    *sample = (RecallSample){.base = input->base,
                             .store = input->store,
                             .kernels = &input->device->cpu,
                             .self_excluded = request->self_excluded};
    const Vectors queries = request->queries ? vectors_of(request->queries) : input->base;
    const size_t size = min_size(request->size, queries.rows);
    TRY(space_create(input->base, input->metric, &sample->space, error));
    TRY(scratch_create_rows(1, queries.dim, &sample->buffers, error));
    TRY(ALLOCATE(sample->rows, size, error));
    Random random = random_stream(0, "sample", 0);
    random_sample(&random, queries.rows, size, sample->rows);
    TRY(vectors_gather(&queries, sample->rows, size, &sample->queries, error));
    TRY(neighbours_create(size, request->k, &sample->truth, error));

    Device cpu = *input->device;
    cpu.opencl = NULL;
    TRY(exact_search(&(IndexInput){.device = &cpu, .base = input->base, .metric = input->metric},
                     &sample->queries, &sample->truth, error));
    if (request->self_excluded)
        neighbours_drop_self(&sample->truth, sample->rows);
    return STATUS_OK;
}

void recall_sample_destroy(RecallSample *sample) {
    space_destroy(&sample->space);
    free(sample->buffers.bytes);
    free(sample->rows);
    matrix_destroy(&sample->queries);
    neighbours_destroy(&sample->truth);
    *sample = (RecallSample){0};
}

double recall_sample_size(double recall) {
    return recall < 1 ? fmax(USUAL_SAMPLE_SIZE, round(EXPECTED_FAILURES / (1 - recall))) : INFINITY;
}

// The distance to the true vector. An answer's own distances may be to codes, and a device's
// float32 rounding would split ties or make them.
static double distance_to(const RecallSample *sample, size_t query, int32_t id, float *buffer) {
    return cpu_distance(sample->kernels, &sample->space, vectors_row(&sample->base, id, buffer),
                        matrix_row(&sample->queries, query));
}

// Any of the points that tie for the last place is a true neighbour.
static size_t count_hits(const RecallSample *sample, size_t query, const Neighbours *row) {
    const size_t k = sample->truth.k;
    float *buffer = scratch_rows(&sample->buffers);
    const double kth_distance =
        distance_to(sample, query, sample->truth.ids[query * k + k - 1], buffer);
    size_t hits = 0;
    for (size_t i = 0, places = 0; places < k && row->ids[i] != NO_NEIGHBOUR; i++) {
        if (sample->self_excluded && row->ids[i] == sample->rows[query])
            continue;
        places++;
        hits += distance_to(sample, query, row->ids[i], buffer) <= kth_distance;
    }
    return hits;
}

double recall_lower_bound(const RecallSample *sample, const Neighbours *found) {
    const size_t size = sample->queries.rows;
    size_t sum = 0, sum_of_squares = 0;
#pragma omp parallel for reduction(+ : sum, sum_of_squares)
    for (size_t query = 0; query < size; query++) {
        const Neighbours row =
            neighbours_slice(found, found->rows == size ? query : (size_t)sample->rows[query], 1);
        const size_t hits = count_hits(sample, query, &row);
        sum += hits;
        sum_of_squares += hits * hits;
    }
    const double count = (double)(size + ADDED_FAILURES), mean = (double)sum / count;
    const double variance = fmax(0, (double)sum_of_squares / count - mean * mean);
    return (mean - STANDARD_ERRORS * sqrt(variance / count)) / (double)sample->truth.k;
}

// Both signs have to show: clusters of noise have a high local dimension, and text embeddings a low
// contrast, and indices serve either well. The dimension is Levina and Bickel's estimate.
bool recall_sample_looks_like_noise(const RecallSample *sample) {
    const double noisy_dimension = 30, noisy_contrast = 1.5;
    if (sample->space.metric == METRIC_IP)
        return false;
    const size_t k = sample->truth.k;
    Random random = random_stream(0, "contrast", 0);
    float *buffer = (float *)sample->buffers.bytes;
    double any_sum = 0, last_sum = 0, log_ratios = 0, ratio_count = 0; // of squared distances
    for (size_t query = 0; query < sample->queries.rows; query++) {
        const int32_t *truth = sample->truth.ids + query * k;
        const double last = distance_to(sample, query, truth[k - 1], buffer);
        last_sum += last;
        any_sum +=
            distance_to(sample, query, (int32_t)random_below(&random, sample->base.rows), buffer);
        for (size_t i = 0; i + 1 < k; i++) {
            const double nearer = distance_to(sample, query, truth[i], buffer);
            log_ratios += nearer > 0 ? log(last / nearer) : 0;
            ratio_count += nearer > 0;
        }
    }
    return 2 * ratio_count > noisy_dimension * log_ratios &&
           any_sum < noisy_contrast * noisy_contrast * last_sum;
}
