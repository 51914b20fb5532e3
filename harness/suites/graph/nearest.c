#include "harness/suites/graph/nearest.h"

#include "base/clock.h"
#include "datasets/generator.h"
#include "datasets/graph/nearest.h"
#include "harness/cli/library.h"
#include "harness/suites/ann/ann.h"
#include "harness/suites/ann/estimate.h"
#include "harness/suites/warnings.h"

#include <math.h>
#include <string.h>

enum { MOST_EXHAUSTIVE = 100000 };

// The first is the index's name.
static LibraryOptions words_of(const char *text) {
    LibraryOptions words = {0};
    for (text += strspn(text, " ,"); *text; text += strspn(text, " ,")) {
        const size_t length = strcspn(text, " ,");
        library_options_add(&words, "%.*s", (int)length, text);
        text += length;
    }
    return words;
}

static Status check_option(const Kind *index, char *option, Error *error) {
    char *value = strchr(option, '='), *end = NULL;
    if (value)
        *value++ = '\0';
    const Param *param = param_find(index->params, option);
    if (!param || !value)
        return FAIL(error, STATUS_BAD_INPUT,
                    "index: \"%s\" is not a parameter of %s with its value, as in nprobe=4; "
                    "`anngrid params %s` lists them",
                    option, index->name, index->name);
    const double number = strtod(value, &end);
    if (end != value && !*end)
        return param_from_number(param, number, &(ParamValue){0}, error);
    return strcmp(value, "auto") ? param_from_text(param, value, &(ParamValue){0}, error)
                                 : STATUS_OK;
}

Status nearest_check_index(const char *text, Error *error) {
    LibraryOptions words = words_of(text);
    Kind index;
    Status status =
        kind_find(ann_suite.method_at, words.count ? words.texts[0] : "", "index", &index, error);
    if (status == STATUS_OK && !index.method->in_process)
        status = FAIL(error, STATUS_BAD_INPUT,
                      "index: a graph is built by the built-in indices alone; give another "
                      "program's as a file, with \"graph\"");
    for (size_t i = 1; status == STATUS_OK && i < words.count; i++)
        status = check_option(&index, words.texts[i], error);
    library_options_destroy(&words);
    return status;
}

static const char *index_of(const Dataset *dataset) {
    const char *given = json_text(dataset->settings, "index");
    return *given ? given : dataset->shape.n <= MOST_EXHAUSTIVE ? "exhaustive" : "nndescent";
}

static Status inspect_file(Dataset *dataset, Error *error) {
    GraphFileParams files;
    settings_fill(dataset->settings, &graph_file_params, &files);
    TRY(source_adopt_metric(dataset, (const char *const[]){files.base, NULL}, error));
    Vectors base;
    TRY(source_inspect_file(dataset, files.base, PART_BASE, "n", files.n, &base, error));
    dataset->shape = (DataShape){.n = base.rows, .dim = base.dim};
    return STATUS_OK;
}

Status nearest_inspect(Dataset *dataset, GraphShape *shape, Error *error) {
    TRY(dataset->source.name ? source_inspect_generator(dataset, error)
                             : inspect_file(dataset, error));
    GraphDataParams data;
    settings_fill(dataset->settings, &graph_data_params, &data);
    if (data.k >= dataset->shape.n)
        return FAIL(error, STATUS_BAD_INPUT, "k %zu is more than the %zu other points; lower it",
                    data.k, dataset->shape.n - 1);
    dataset->shape.k = data.k;
    *shape = (GraphShape){dataset->shape.n, dataset->shape.n * data.k, .weighted = true,
                          .distances = true};
    return STATUS_OK;
}

void nearest_describe(Dataset *dataset) {
    json_add_size(dataset->description, "k", dataset->shape.k);
    Text index = {0};
    text_add_printable(&index, index_of(dataset));
    cJSON_AddStringToObject(dataset->description, "index", index.bytes);
    if (json_get(dataset->given, "index"))
        cJSON_AddStringToObject(dataset->description, "variant", index.bytes);
    free(index.bytes);
}

// The vectors and an index's copy, and the lists of a graph index beside the neighbours.
size_t nearest_memory(const Dataset *dataset) {
    const DataShape *shape = &dataset->shape;
    return shape->n * (2 * shape->dim * sizeof(float) + 8 * (shape->k + 16) * sizeof(int32_t));
}

static Status load_vectors(const Dataset *dataset, Matrix *base, Error *error) {
    if (!dataset->source.name)
        return source_read(dataset, json_text(dataset->settings, "base"), PART_BASE,
                           dataset->shape.n, dataset->shape.dim, base, error);
    void *params = settings_to_struct(dataset->settings, dataset->source.params);
    const Status status = generate_base(dataset->source.descriptor, params, base, error);
    free(params);
    return status;
}

static Status search(const char *index, const IndexInput *input, Neighbours *found, Error *error) {
    LibraryOptions words = words_of(index);
    library_options_add(&words, "metric=%s", metric_names[input->metric]);
    library_options_add(&words, "effort=fixed"); // a run measures the index that its config names
    library_options_add(&words, "device=cpu");
    library_options_add(&words, "threads=%zu", input->device->threads);
    library_options_add(&words, "isa=%s", isa_names[input->device->isa]);
    const anngrid_status status =
        anngrid_knn_graph(words.texts[0], library_vectors(MATRIX_OF(&input->base)), found->k,
                          library_options_list(&words) + 1, found->ids, found->distances);
    library_options_destroy(&words);
    return library_status(status, error);
}

Status nearest_load(Dataset *dataset, const Device *cpu, const int32_t *labels, Csr *csr,
                    GraphData *header, Error *error) {
    GraphDataParams data;
    settings_fill(dataset->settings, &graph_data_params, &data);
    Matrix rows = {0};
    Neighbours found = {0};
    Score score;
    Status status;
    TRY_OR_DONE(load_vectors(dataset, &rows, error));
    const IndexInput input = {
        .device = cpu, .base = vectors_of(&rows), .metric = data.source.metric};
    warn_of_zero_vectors(input.metric, input.base, NULL);
    char *fingerprint = content_fingerprint(input.base, (Vectors){0});
    source_set_fingerprint(dataset, fingerprint, labels);
    free(fingerprint);
    TRY_OR_DONE(neighbours_create(input.base.rows, data.k, &found, error));
    const double start = clock_ms();
    TRY_OR_DONE(search(index_of(dataset), &input, &found, error));
    header->knn_ms = clock_ms() - start;
    TRY_OR_DONE(recall_estimate(&(EstimateRequest){input, &rows, &found, true}, &score, error));
    header->knn_recall = score.recall;
    matrix_destroy(&rows);
    TRY_OR_DONE(nearest_graph(&found, graph_outline(dataset).directed, csr, error));
done:
    matrix_destroy(&rows);
    neighbours_destroy(&found);
    return status;
}
