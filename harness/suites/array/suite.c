// The array suite's descriptor: its columns and methods, and what a cell will take.
#include "harness/suites/array/array.h"

#include "harness/suites/shared_dataset.h"
#include "harness/suites/source.h"
#include "harness/suites/speed_up.h"

// For estimates: the multiply-adds that take as long as a value, and as a cell of any length.
enum { VALUE_WORK = 5000, CELL_WORK = 1000000000, PEER_COPIES = 8 };

static const Column columns[] = {
    {"ns_per_value", "Time", "ns/value", 4, LOWER_IS_BETTER, .noisy = true},
    {"gigabytes_per_s", "Traffic", "GB/s", 2, HIGHER_IS_BETTER, .noisy = true, .derived = true},
    {"over_memcpy", "Time over memcpy", NULL, 2, LOWER_IS_BETTER, .noisy = true, .derived = true},
    {"lead", "Speed over external", NULL, 2, HIGHER_IS_BETTER, .noisy = true, .optional = true,
     .derived = true, .relate = array_speed_over_external},
    {"with_transfer_ns", "With transfer", "ns/value", 4, LOWER_IS_BETTER, .noisy = true,
     .optional = true, .derived = true},
    {"speed_up", "CL speed-up", NULL, 2, HIGHER_IS_BETTER, .noisy = true, .optional = true,
     .derived = true, .relate = opencl_speed_up},
    CROSSED_COLUMN(NULL),
};

static const char *const other_metrics[] = {
    "values", "inputs", "calls", "memcpy_ns", "working_set_mb", "compile_ms", "peak_rss_mb", NULL};

static bool method_at(size_t index, Kind *method) {
    static const Kind methods[] = {
        {"native", "anngrid",
         "One of anngrid's own primitives. It also takes the keys of array/method.",
         &native_array_params, NULL, &array_native_method},
        EXTERNAL_KIND("A primitive in another program, which anngrid starts and measures.",
                      &external_array_params, NULL),
    };
    if (index < COUNT_OF(methods))
        *method = methods[index];
    return index < COUNT_OF(methods);
}

typedef struct {
    size_t seed;
} SeedParams;

static const Param seed_entries[] = {
    {PARAM(SeedParams, seed, PARAM_INTEGER, STAGE_DATA), .most = MAX_SEED, .fallback.number = 42,
     .help = "The random seed"},
};

static const ParamTable seed_params = PARAM_TABLE(SeedParams, seed_entries);

static bool source_at(size_t index, Kind *source) {
    *source = (Kind){"random", "random", "Random values, drawn to suit each primitive.",
                     .params = &seed_params};
    return index == 0;
}

static Status inspect(Dataset *dataset, const cJSON *questions, Error *error) {
    (void)questions, (void)error;
    cJSON_AddStringToObject(dataset->description, "name", dataset->source.name);
    settings_copy(dataset->settings, &seed_params,
                  cJSON_AddObjectToObject(dataset->description, "params"));
    cJSON_AddStringToObject(dataset->description, "generator", dataset->source.name);
    return STATUS_OK;
}

// A cell draws its own values, so the seed stands for them all.
static Status load(Dataset *dataset, const cJSON *questions, const RunParams *run,
                   const Device *cpu, int descriptor, Error *error) {
    (void)questions, (void)run, (void)cpu;
    const uint64_t seed = json_size(dataset->settings, "seed");
    source_set_fingerprint(dataset, phrase("%016llx", (unsigned long long)seed), NULL);
    return shared_dataset_place(&(SharedDataset){descriptor, 0}, 0, &seed, sizeof seed, error);
}

// The memcpy that a cell is compared with takes as much memory as its workload.
static Status check(const Dataset *dataset, const Task *cell, bool opencl_in_host_memory,
                    size_t *memory, Error *error) {
    (void)dataset;
    const ArrayQuestion question = array_question_of(cell->settings);
    const size_t copies =
        !cell->method.method->in_process || opencl_in_host_memory ? PEER_COPIES : 2;
    *memory = shared_dataset_memory(0, copies * workload_bytes(&question) +
                                           (opencl_in_host_memory ? DRIVER_BYTES : 0));
    if (cell->devices > 1)
        return FAIL(error, STATUS_UNSUPPORTED,
                    "an array primitive cannot be spread over %zu devices; name one, such as "
                    "opencl:0",
                    cell->devices);
    return primitive_check(&question, task_is_on_opencl(cell), error);
}

static Cost cost(const Dataset *dataset, const Task *cell) {
    (void)dataset;
    return (Cost){.answer = CELL_WORK + (double)json_size(cell->settings, "length") * VALUE_WORK,
                  .opencl_factor = 3};
}

static void caption(const cJSON *row, Text *text) {
    const char *name = json_text(json_get(row, "params"), "primitive");
    const int op = name_index(primitive_names, name);
    const size_t seed = json_size(json_get(json_get(row, "dataset"), "params"), "seed");
    text_add(text, "%s: %s", name, op < 0 ? "a primitive" : primitives[op].help);
    if ((double)seed != seed_entries->fallback.number)
        text_add(text, " (seed %zu)", seed);
}

const Suite array_suite = {
    .name = "array",
    .columns = columns,
    .column_count = COUNT_OF(columns),
    .other_metrics = other_metrics,
    .method_at = method_at,
    .source_at = source_at,
    .data_params = &no_params,
    .common_params = &common_array_params,
    .question_params = &no_params,
    .inspect = inspect,
    .check = check,
    .cost = cost,
    .load = load,
    .trial = &array_trial,
    .caption = caption,
    .summarise = array_summarise,
    .plot = array_plot,
};
