// The fit takes some rows as trial queries, and finds their true neighbours. For each shape of
// codes it then works out the error of the estimates, and from that how many candidates a search
// would have to measure exactly. It chooses the shape with which a search reads the fewest bytes.
#include "vectors/quantiser_fit.h"

#include "base/sort.h"
#include "kernels/cpu/points.h"
#include "vectors/pca.h"
#include "vectors/rerank.h"

#include <string.h>

enum { TRIALS = 64, TRIAL_K = 10, TRIAL_NEIGHBOURS = 128 };
enum { LEAST_SAMPLE = 2048, SAMPLE_PER_AXIS = 16, AXIS_ROUNDS = 4, MOST_AUTO_AXES = 384 };

// The cost of a search, in bytes of codes. It scores some points, and more for each candidate that
// it has to keep. A byte of an original costs more than one of a code, because it is never in a
// cache, and a byte of the axes less, because it always is.
enum {
    SCORED_POINTS = 800,
    POINTS_PER_CANDIDATE = 25,
    POINT_OVERHEAD = 96,
    CANDIDATE_OVERHEAD = 1024
};
#define ORIGINAL_BYTE 2.0
#define AXIS_BYTE 0.25

// Lengths within this range have squares and products that float32 holds.
#define MOST_LENGTH 1e15
#define LEAST_LENGTH 1e-15

// A trial query, as its neighbours show it. All figures are in the units of estimates.
typedef struct {
    double distances[TRIAL_NEIGHBOURS];
    double rounding; // the error's variance, if codes had one dimension and lost all of a vector
} Trial;

typedef struct {
    const QuantiserRequest *request;
    Quantiser *quantiser;
    Trial *trials;
    size_t trial_count, neighbours;
    Matrix axes;    // as the quantiser's, but all that may be kept
    Matrix dropped; // for each trial and number of axes, the deviation of what the others add
} Fit;

static size_t sample_rows(size_t rows, size_t axes) {
    return min_size(rows, max_size(LEAST_SAMPLE, SAMPLE_PER_AXIS * axes));
}

// Dropping fewer than a third of the dimensions does not pay for a query's projection.
static size_t most_auto_axes(size_t rows, size_t dim) {
    return codes_may_pay(rows, dim) ? min_size(MOST_AUTO_AXES, dim * 2 / 3) : 0;
}

static bool is_reranked(const StoreParams *params, size_t rows) {
    return params->originals != ORIGINALS_NONE && params->rerank != RERANK_IF_CROWDED && rows > 1;
}

// Without originals nothing can mend what a projection loses, so there is one only on request.
static size_t axes_to_find(const StoreParams *params, size_t rows, size_t dim) {
    if (params->code_dim || !is_reranked(params, rows))
        return params->code_dim < dim ? params->code_dim : 0;
    return most_auto_axes(rows, dim);
}

size_t quantiser_fit_memory(const StoreParams *params, size_t rows, size_t dim) {
    const size_t axes = axes_to_find(params, rows, dim);
    return pca_memory(sample_rows(rows, axes), dim, axes) +
           sample_rows(rows, axes) * dim * sizeof(float);
}

// ---- The mean and the axes

static Status find_mean(const Space *space, const Matrix *sample, Quantiser *quantiser,
                        Error *error) {
    double *sums = NULL;
    TRY(ALLOCATE_ALIGNED(quantiser->mean, sample->dim, error));
    TRY(ALLOCATE(sums, sample->dim, error));
    for (size_t row = 0; row < sample->rows; row++) {
        const double scale = space_scale(space, matrix_row(sample, row));
        for (size_t d = 0; d < sample->dim; d++)
            sums[d] += matrix_row(sample, row)[d] * scale;
    }
    for (size_t d = 0; d < sample->dim; d++)
        quantiser->mean[d] = (float)(sums[d] / (double)sample->rows);
    free(sums);
    return STATUS_OK;
}

static Status find_mean_and_axes(Fit *fit, const Space *space, size_t axes, Error *error) {
    const Vectors *base = &fit->request->base;
    Random random = random_stream(0, "quantiser", 0);
    Matrix sample = {0};
    Pca pca = {0};
    Status status;
    TRY_OR_DONE(vectors_sample(base, sample_rows(base->rows, axes), &random, &sample, error));
    TRY_OR_DONE(find_mean(space, &sample, fit->quantiser, error));
    if (axes > 0) {
        TRY_OR_DONE(pca_fit(fit->quantiser->kernels, &sample, space->metric, axes, AXIS_ROUNDS,
                            &random, &pca, error));
        TRY_OR_DONE(pca_weights(&pca.axes, &fit->axes, error));
    }
done:
    pca_destroy(&pca);
    matrix_destroy(&sample);
    return status;
}

// ---- Trials

// Writes vectors as the quantiser centres them, and their coordinates on the axes.
static void locate(const Fit *fit, EncodedRole role, const int32_t *ids, size_t count,
                   Encoder *encoder, float *centred, float *coordinates) {
    const size_t dim = fit->quantiser->dim;
    for (size_t i = 0; i < count; i++) {
        encoder_load(encoder, role, &fit->request->base, ids, i, 1);
        memcpy(centred + i * dim, encoder->projected, dim * sizeof *centred);
    }
    if (fit->axes.values)
        fit->quantiser->kernels->codes.multiply(centred, count, &fit->axes, coordinates);
}

typedef struct {
    Encoder encoder;
    float *centred, *coordinates; // the query's, and then its neighbours'
    double *sums;
} TrialScratch;

static TrialScratch trial_scratch_in(Arena *arena, const Fit *fit, const Quantiser *unprojected) {
    TrialScratch scratch = {.encoder = encoder_in(arena, unprojected)};
    scratch.centred = arena_take(arena, (1 + TRIAL_NEIGHBOURS) * unprojected->dim, sizeof(float));
    scratch.coordinates = arena_take(arena, (1 + TRIAL_NEIGHBOURS) * fit->axes.dim, sizeof(float));
    scratch.sums = arena_take(arena, 2 * fit->axes.dim, sizeof(double));
    return scratch;
}

// An estimate lacks the product of the parts of two vectors that the axes drop.
static void add_dropped_products(const Fit *fit, const TrialScratch *scratch, size_t neighbour,
                                 double product) {
    const size_t width = fit->axes.dim;
    const float *query = scratch->coordinates, *point = query + (1 + neighbour) * width;
    for (size_t axis = 0; axis < width; axis++) {
        product -= (double)query[axis] * point[axis];
        scratch->sums[axis] += product;
        scratch->sums[width + axis] += product * product;
    }
}

// A code's error is perpendicular to its vector, so only the part of the query that differs from
// the vector meets it.
static void run_trial(const Fit *fit, TrialScratch *scratch, size_t number, int32_t query,
                      const int32_t *neighbours) {
    const CpuKernels *kernels = fit->quantiser->kernels;
    const size_t dim = fit->quantiser->dim, width = fit->axes.dim, count = fit->neighbours;
    const double weight =
        fit->quantiser->metric == METRIC_IP ? 1 : 2; // of a product in an estimate
    Trial *trial = &fit->trials[number];
    locate(fit, ENCODE_QUERIES, &query, 1, &scratch->encoder, scratch->centred,
           scratch->coordinates);
    locate(fit, ENCODE_POINTS, neighbours, count, &scratch->encoder, scratch->centred + dim,
           scratch->coordinates + width);
    memset(scratch->sums, 0, 2 * width * sizeof *scratch->sums);
    const size_t near = min_size(count, 3 * (size_t)TRIAL_K); // those that a search compares
    const double query_norm = kernels->product(scratch->centred, scratch->centred, dim);
    for (size_t i = 0; i < count; i++) {
        const float *point = scratch->centred + (1 + i) * dim;
        const double norm = kernels->product(point, point, dim),
                     product = kernels->product(point, scratch->centred, dim);
        trial->distances[i] = (weight - 1) * norm - weight * product;
        if (i >= near)
            continue;
        trial->rounding +=
            weight * weight * fmax(0, norm * query_norm - product * product) / (double)near;
        add_dropped_products(fit, scratch, i, product);
    }
    for (size_t axis = 0; axis < width; axis++) {
        const double mean = scratch->sums[axis] / (double)near;
        matrix_row(&fit->dropped, number)[axis] =
            (float)(weight * sqrt(fabs(scratch->sums[width + axis] / (double)near - mean * mean)));
    }
}

static Status run_trials(Fit *fit, const int32_t *queries, const Neighbours *found, Error *error) {
    Quantiser unprojected = *fit->quantiser;
    unprojected.shape = code_shape(8, unprojected.dim);
    TRY(ALLOCATE(fit->trials, fit->trial_count, error));
    TRY(matrix_create(fit->trial_count, max_size(fit->axes.dim, 1), &fit->dropped, error));
    Arena measured = {0};
    trial_scratch_in(&measured, fit, &unprojected);
    Scratch scratch;
    TRY(scratch_create(&measured, &scratch, error));
#pragma omp parallel for
    for (size_t number = 0; number < fit->trial_count; number++) {
        Arena arena = scratch_arena(&scratch);
        TrialScratch own = trial_scratch_in(&arena, fit, &unprojected);
        run_trial(fit, &own, number, queries[number], found->ids + number * found->k);
    }
    free(scratch.bytes);
    return STATUS_OK;
}

static Status try_queries(Fit *fit, const Space *space, Error *error) {
    const Vectors *base = &fit->request->base;
    fit->trial_count = min_size(TRIALS, base->rows);
    fit->neighbours = min_size(TRIAL_NEIGHBOURS, base->rows - 1);
    int32_t rows[TRIALS];
    Random random = random_stream(0, "trials", 0);
    random_sample(&random, base->rows, fit->trial_count, rows);
    CpuPoints points = {fit->quantiser->kernels, space, vectors_borrow(base), .count = base->rows};
    Matrix queries = {0};
    Neighbours found = {0};
    Status status;
    TRY_OR_DONE(cpu_points_find_scales(&points, error));
    TRY_OR_DONE(vectors_gather(base, rows, fit->trial_count, &queries, error));
    TRY_OR_DONE(neighbours_create(fit->trial_count, fit->neighbours + 1, &found, error));
    TRY_OR_DONE(cpu_points_search(&points, &queries, NULL, &found, error));
    neighbours_drop_self(&found, rows);
    TRY_OR_DONE(run_trials(fit, rows, &found, error));
done:
    cpu_points_destroy(&points);
    matrix_destroy(&queries);
    neighbours_destroy(&found);
    return status;
}

// ---- The choice

// The squared error of a code, as a share of its vector's squared length. The query's adds to it.
static double rounding_share(size_t bits) {
    return bits == 8 ? 1e-4 : bits == 4 ? 0.012 : 0.57;
}

// The same for a query's projection, which is in 8 bits.
#define PROJECTION_SHARE 1.5e-4

static double search_cost(const Vectors *base, size_t point_bytes, double candidates) {
    const size_t row = base->dim * sizeof(float); // a narrower one takes as long, to be widened
    return (SCORED_POINTS + POINTS_PER_CANDIDATE * candidates) *
               (double)(point_bytes + POINT_OVERHEAD) +
           candidates * ORIGINAL_BYTE * (double)(row + CANDIDATE_OVERHEAD);
}

typedef struct {
    size_t bits, axes; // with no axes, every dimension is kept
    double cost, expansion;
} Choice;

// How many neighbours lie within the error's reach of the k-th. Past the last that is known, each
// step of distance is taken to multiply their number as the steps before it did.
static double count_doubtful(const Fit *fit, const Trial *trial, double deviation) {
    const size_t k = min_size(TRIAL_K, fit->neighbours);
    const double kth = trial->distances[k - 1], reach = USUAL_MARGIN * deviation;
    size_t count = k;
    while (count < fit->neighbours && trial->distances[count] <= kth + reach)
        count++;
    if (count < TRIAL_NEIGHBOURS)
        return (double)count;
    const double steps = reach / fmax(DBL_MIN, trial->distances[count - 1] - kth);
    return fmin(TRIAL_K * pow((double)count / TRIAL_K, steps), TRIAL_K * MOST_EXPANSION);
}

static Choice assess(const Fit *fit, size_t bits, size_t axes) {
    const Vectors *base = &fit->request->base;
    const CodeShape shape = code_shape(bits, axes ? axes : base->dim);
    double counts[TRIALS], mean = 0;
    for (size_t number = 0; number < fit->trial_count; number++) {
        const Trial *trial = &fit->trials[number];
        const double rounding =
            trial->rounding * (rounding_share(bits) / (double)code_dim(shape) +
                               (axes ? PROJECTION_SHARE / (double)base->dim : 0));
        const double dropped = axes ? matrix_row(&fit->dropped, number)[axes - 1] : 0;
        counts[number] = count_doubtful(fit, trial, sqrt(rounding + dropped * dropped));
        mean += counts[number] / (double)fit->trial_count;
    }
    sort_doubles(counts, fit->trial_count);
    const double cost =
        search_cost(base, code_size(shape), mean) + AXIS_BYTE * (double)(axes * base->dim);
    const double expansion = 1 + counts[fit->trial_count * 9 / 10] / TRIAL_K;
    return (Choice){bits, axes, cost, fmin(expansion, MOST_EXPANSION)};
}

static void consider(const Fit *fit, size_t bits, size_t axes, Choice *best) {
    const Choice choice = assess(fit, bits, axes);
    if (choice.cost < best->cost)
        *best = choice;
}

// Projected codes fill whole cache lines, or half of one.
static void consider_dimensions(const Fit *fit, size_t bits, size_t axes, Choice *best) {
    const bool given = fit->request->params.code_dim > 0;
    consider(fit, bits, given ? axes : 0, best);
    for (size_t size = CACHE_LINE / 2; !given; size = round_up(size + 1, CACHE_LINE)) {
        const size_t dim = code_dim((CodeShape){bits, size - sizeof(CodeFactors)});
        if (dim > axes)
            break;
        consider(fit, bits, dim, best);
    }
}

static Choice choose(const Fit *fit, size_t axes) {
    const QuantiserRequest *request = fit->request;
    const size_t row = request->base.dim * element_bytes(request->base.element);
    const size_t bits = codec_bits(request->params.codes);
    Choice best = {.cost =
                       request->optional ? search_cost(&request->base, row, TRIAL_K) : INFINITY};
    consider_dimensions(fit, bits ? bits : 8, axes, &best);
    if (!bits)
        consider_dimensions(fit, 4, axes, &best);
    return best;
}

static Status adopt(const Fit *fit, Choice choice, Error *error) {
    Quantiser *quantiser = fit->quantiser;
    const CodeShape shape = code_shape(choice.bits, choice.axes ? choice.axes : quantiser->dim);
    quantiser->expansion = choice.expansion;
    TRY(quantiser_set_shape(quantiser, shape, error));
    if (!choice.axes)
        return STATUS_OK;
    Matrix *axes = &quantiser->axes;
    TRY(matrix_create(quantiser->dim, round_up(code_dim(shape), PANEL_WIDTH), axes, error));
    memset(axes->values, 0, matrix_bytes(axes));
    for (size_t d = 0; d < axes->rows; d++)
        memcpy(matrix_row(axes, d), matrix_row(&fit->axes, d), choice.axes * sizeof(float));
    return quantiser_encode_axes(quantiser, error);
}

static Status check_range(const Space *space, const Vectors *base, Error *error) {
    double longest = 0;
    if (space->metric != METRIC_COSINE)
        TRY(space_find_longest(space, base, &longest, error));
    if (longest <= MOST_LENGTH && (longest == 0 || longest >= LEAST_LENGTH))
        return STATUS_OK;
    return FAIL(error, STATUS_UNSUPPORTED,
                "codes take vectors of lengths from %g to %g, and the longest has %.3g; scale the "
                "vectors, or set codes to none",
                LEAST_LENGTH, MOST_LENGTH, longest);
}

static Status fit_in(Fit *fit, const Space *space, Error *error) {
    const Vectors *base = &fit->request->base;
    const StoreParams *params = &fit->request->params;
    const size_t axes = axes_to_find(params, base->rows, base->dim);
    const Status in_range = check_range(space, base, error);
    if (in_range != STATUS_OK)
        return in_range == STATUS_UNSUPPORTED && fit->request->optional ? STATUS_OK : in_range;
    TRY(find_mean_and_axes(fit, space, axes, error));
    const size_t bits = codec_bits(params->codes);
    if (!is_reranked(params, base->rows))
        return adopt(fit, (Choice){bits ? bits : 8, axes, .expansion = 1}, error);
    TRY(try_queries(fit, space, error));
    const Choice choice = choose(fit, axes);
    return choice.bits ? adopt(fit, choice, error) : STATUS_OK;
}

Status quantiser_fit(const QuantiserRequest *request, Quantiser *quantiser, Error *error) {
    *quantiser = (Quantiser){&request->device->cpu, request->metric, .dim = request->base.dim};
    Fit fit = {.request = request, .quantiser = quantiser};
    Space space;
    Status status = space_create(request->base, request->metric, &space, error);
    if (status == STATUS_OK)
        status = fit_in(&fit, &space, error);
    space_destroy(&space);
    free(fit.trials);
    matrix_destroy(&fit.axes);
    matrix_destroy(&fit.dropped);
    return status;
}
