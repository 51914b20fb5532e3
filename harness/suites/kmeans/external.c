// The fitter of another program: this suite's operations in docs/reference/protocol.md.
#include "harness/suites/kmeans/fitter.h"

#include "harness/external/array.h"
#include "harness/external/method.h"
#include "harness/external/peer.h"
#include "indices/ivf/partition.h"

#include <math.h>

typedef struct {
    ExternalParams program;
    size_t clusters, max_iters, seed;
} ExternalFitParams;

static Status check_adapter(const char *name, Error *error) {
    return external_check_adapter(
        name, (const char *const[]){"faiss", "sklearn", "superkmeans", NULL}, error);
}

enum { PROGRAM_ENTRIES = 4, COMMON_ENTRIES = 3 };

// The defaults are those of fit_params, so that all methods are asked the same.
static const Param entries[] = {
    EXTERNAL_PARAMS(check_adapter, "faiss, sklearn or superkmeans"),
    {PARAM(ExternalFitParams, clusters, PARAM_INTEGER, STAGE_BUILD), .least = 1, .most = MAX_POINTS,
     .label = "c", .automatic = kmeans_auto_clusters, .automatic_help = "√n",
     .sweep = kmeans_sweep_clusters, .sweep_help = "√(n/2), √n, √(2n)", .help = "Clusters to find"},
    {PARAM(ExternalFitParams, max_iters, PARAM_INTEGER, STAGE_BUILD), .most = 1e6,
     .fallback.number = 300, .help = "Most iterations"},
    {PARAM(ExternalFitParams, seed, PARAM_INTEGER, STAGE_BUILD), .most = MAX_SEED,
     .fallback.number = 42, .help = "Chooses the first centroids"},
    {.name = "build",
     .type = PARAM_GROUP,
     .stage = STAGE_BUILD,
     .help = "The program's own parameters, each with a value, a list or a range"},
};

const ParamTable external_fit_params = PARAM_TABLE(ExternalFitParams, entries);
const ParamTable common_fit_params = {entries + PROGRAM_ENTRIES, COMMON_ENTRIES,
                                      sizeof(ExternalFitParams)};

typedef struct {
    Peer peer;
    const FitInput *input;
    const cJSON *settings;
    SharedArray base, centroids;
} External;

static Status open_fitter(const Task *build, const FitInput *input, void **state, Error *error) {
    External *external = *state = must_allocate(1, sizeof *external);
    *external = (External){.input = input, .settings = build->settings};
    const Matrix *base = &input->base;
    TRY(peer_open(kmeans_suite.name, build, input->device->threads, &external->peer, error));
    TRY(shared_array_create(SHARED_FLOAT32, json_size(build->settings, "clusters"), base->dim, NULL,
                            &external->centroids, error));
    return shared_array_create(SHARED_FLOAT32, base->rows, base->dim, base->values, &external->base,
                               error);
}

static Status before_fit(void *state, Error *error) {
    External *external = state;
    TRY(shared_array_spoil(&external->centroids, error));
    cJSON *fields = cJSON_CreateObject();
    cJSON_AddStringToObject(fields, "metric", metric_names[external->input->metric]);
    settings_copy(external->settings, &common_fit_params, fields);
    cJSON_AddItemToObject(fields, "params", external_group(external->settings, "build"));
    shared_array_describe(&external->base, "base", false, fields);
    shared_array_describe(&external->centroids, "centroids", true, fields);
    return peer_call(&external->peer, "load", fields, error);
}

static Status fit(void *state, Error *error) {
    return peer_call(&((External *)state)->peer, "fit", NULL, error);
}

// The centroids are read first: whatever comes after the fit was answered is too late.
static Status collect(void *state, Fitted *fitted, Error *error) {
    External *external = state;
    Matrix *centroids = &fitted->clustering.centroids;
    TRY(matrix_create(external->centroids.rows, external->centroids.columns, centroids, error));
    TRY(shared_array_read(&external->centroids, 0, centroids->rows * centroids->dim,
                          centroids->values, error));
    if (peer_call(&external->peer, "describe", NULL, error) == STATUS_FAILED)
        return STATUS_FAILED;
    fitted->iterations = peer_amount(&external->peer, "iterations");
    fitted->evaluations = peer_amount(&external->peer, "distance_evals");
    fitted->extra_bytes = peer_amount(&external->peer, "extra_bytes");
    fitted->device_bytes = NAN;
    return STATUS_OK;
}

static const cJSON *environment(const void *state) {
    return ((const External *)state)->peer.environment;
}

static void close_fitter(void *state) {
    External *external = state;
    peer_close(&external->peer);
    shared_array_destroy(&external->base);
    shared_array_destroy(&external->centroids);
    free(external);
}

const Fitter external_fitter = {
    .open = open_fitter,
    .before_fit = before_fit,
    .fit = fit,
    .collect = collect,
    .environment = environment,
    .close = close_fitter,
};
