// The suite's parameters: what a cell asks, and what an external method is told.
#include "harness/suites/kmeans/kmeans.h"

#include "harness/external/method.h"
#include "indices/ivf/partition.h"

static bool adds_rows(const void *params) {
    return ((const KmeansQuestion *)params)->modes != KMEANS_FIT;
}

static const Param question_entries[] = {
    {PARAM(KmeansQuestion, modes, PARAM_CHOICE, STAGE_SEARCH), .singular = "mode",
     .always_in_key = true, .choices = (const char *const[]){"fit", "add", "refit", NULL},
     .help = "fit scores the clustering; add assigns new rows to its centroids, and refit clusters "
             "all rows again; both then score lookups of an item's nearest items"},
    {PARAM(KmeansQuestion, k, PARAM_INTEGER, STAGE_SEARCH), .least = 1, .most = MAX_K - 1,
     .fallback.number = 15, .always_in_key = true, .applies = adds_rows,
     .help = "In the modes add and refit, the number of nearest items that a lookup returns"},
    {PARAM(KmeansQuestion, related, PARAM_INTEGER, STAGE_SEARCH), .most = MAX_K - 1,
     .applies = adds_rows,
     .help = "In the modes add and refit, how many more clusters a lookup searches, taking those "
             "nearest to the item's own"},
    {PARAM(KmeansQuestion, added, PARAM_INTEGER, STAGE_SEARCH), .most = MAX_POINTS,
     .applies = adds_rows,
     .help = "In the modes add and refit, how many of the dataset's additions are added before "
             "measuring"},
};

const ParamTable kmeans_question_params = PARAM_TABLE(KmeansQuestion, question_entries);

KmeansQuestion kmeans_question(const cJSON *settings) {
    KmeansQuestion question;
    settings_fill(settings, &kmeans_question_params, &question);
    return question;
}

typedef struct {
    ExternalParams program;
    size_t clusters, max_iters, seed;
} ExternalFitParams;

static Status check_adapter(const char *name, Error *error) {
    return external_check_adapter(
        name, (const char *const[]){"faiss", "sklearn", "superkmeans", "torch", NULL}, error);
}

enum { PROGRAM_ENTRIES = 4, COMMON_ENTRIES = 3 };

// The defaults are those of fit_params, so that all methods are asked the same.
static const Param entries[] = {
    EXTERNAL_PARAMS(check_adapter, "faiss, sklearn, superkmeans or torch"),
    {PARAM(ExternalFitParams, clusters, PARAM_INTEGER, STAGE_BUILD), .least = 1, .most = MAX_POINTS,
     .label = "c", .automatic = kmeans_auto_clusters, .automatic_help = "√n",
     .sweep = kmeans_sweep_clusters, .sweep_help = "√(n/2), √n, √(2n)",
     .help = "The number of clusters to find"},
    {PARAM(ExternalFitParams, max_iters, PARAM_INTEGER, STAGE_BUILD), .most = 1e6,
     .fallback.number = 300, .help = "The maximum number of iterations"},
    {PARAM(ExternalFitParams, seed, PARAM_INTEGER, STAGE_BUILD), .most = MAX_SEED,
     .fallback.number = 42, .help = "The random seed for the first centroids"},
    EXTERNAL_BUILD_PARAM,
};

const ParamTable external_fit_params = PARAM_TABLE(ExternalFitParams, entries);
const ParamTable common_fit_params = {entries + PROGRAM_ENTRIES, COMMON_ENTRIES,
                                      sizeof(ExternalFitParams)};
