// Every registered index and metric against the oracle, on one variant of a device:
//     conformance cpu ISA
//     conformance opencl KERNEL SHAPE MEMORY_MB
#include "indices/index.h"
#include "tests/indices/inputs.h"
#include "tests/kernels/code_kernels.h"
#include "tests/support/defaults.h"
#include "tests/support/oracle.h"
#include "tests/support/tap.h"

// Raises each search parameter as far as the index allows. It then visits every point.
static void widen(const IndexType *type, const DataShape *shape, void *params) {
    Error ignored;
    for (size_t i = 0; i < type->params.count; i++) {
        const Param *param = &type->params.params[i];
        for (size_t value = shape->n + 1; param->stage == STAGE_SEARCH && value-- > 0;) {
            param_store(param, (ParamValue){.number = (double)value}, params);
            if (index_check(type, params, shape, MODE_QUERY, &ignored) == STATUS_OK)
                break;
        }
    }
}

typedef struct {
    const IndexType *type;
    void *params;
    Index index;
    const Input *input;
    Metric metric;
} Built;

// Where every point is a query, a few stand for all.
static Status search_and_judge(const Built *built, Mode mode, bool exact, Error *error) {
    enum { JUDGED_POINTS = 8 };
    const Input *input = built->input;
    const Oracle oracle = {input->base.values, input->base.rows, input->base.dim,
                           oracle_metric(metric_names[built->metric])};
    const Matrix *queries = mode == MODE_QUERY ? &input->queries : &input->base;
    const size_t step = mode == MODE_QUERY ? 1 : divide_up(queries->rows, JUDGED_POINTS);
    Neighbours found;
    Status status;
    TRY_OR_DONE(neighbours_create(queries->rows, input->k, &found, error));
    TRY_OR_DONE(index_search(&built->index,
                             &(SearchRequest){mode, *queries, .params = built->params}, &found,
                             &(uint64_t){0}, error));
    for (size_t query = 0; query < found.rows; query += step) {
        const Neighbours row = neighbours_slice(&found, query, 1);
        const char *fault = oracle_judge(&oracle, matrix_row(queries, query), row.ids,
                                         row.distances, row.k, exact, NULL);
        if (!fault && built->type->degree && row.ids[row.k - 1] == NO_NEIGHBOUR)
            fault = "a graph left a place empty";
        if (fault)
            TRY_OR_DONE(FAIL(error, STATUS_WRONG, "mode %d, query %zu: %s", mode, query, fault));
    }
done:
    neighbours_destroy(&found);
    return status;
}

// A graph has to be sound however poor it is, and whole builds take minutes under emulation.
static const Given *given_to(const IndexType *type, size_t number) {
    static const Given defaults[] = {{0}};
    static const Given brief_build[] = {{"n_trees", 2}, {"max_iters", 1}, {"rho", 0.2}, {0}};
    static const Given shortcuts[] = {{"build_dim", 1}, {"build_nprobe", 1}, {0}};
    return !type->degree ? defaults : number % 3 == 1 ? shortcuts : brief_build;
}

// With its defaults an index must be sound, and at its widest exact.
static Status test_input(const IndexType *type, const Device *device, Metric metric,
                         const Input *input, const Given *given, Error *error) {
    const DataShape shape = {input->base.rows, input->base.dim, input->queries.rows, input->k};
    Built built = {type, params_with(&type->params, &shape, given), {0}, input, metric};
    Status status;
    TRY_OR_DONE(index_check(type, built.params, &shape, MODE_QUERY, error));
    TRY_OR_DONE(index_build(
        type, built.params,
        &(IndexInput){.device = device, .base = vectors_of(&input->base), .metric = metric},
        &built.index, error));
    if (!type->exhaustive)
        TRY_OR_DONE(search_and_judge(&built, MODE_QUERY, false, error));
    if (index_check(type, built.params, &shape, MODE_EXTRACT, error) == STATUS_OK)
        TRY_OR_DONE(search_and_judge(&built, MODE_EXTRACT, false, error));
    widen(type, &shape, built.params);
    TRY_OR_DONE(search_and_judge(&built, MODE_QUERY, true, error));
done:
    index_destroy(&built.index);
    free(built.params);
    return status;
}

// A graph has no use for CLBlast, and cannot be split to fit a cap: graph_test.c has its refusal.
static bool variant_applies(const IndexType *type, const DeviceParams *params) {
    return !type->degree ||
           (params->kernel != SCAN_KERNEL_CLBLAST && params->device_memory_mb == 0);
}

static void test_family(Tap *tap, const IndexType *type, const Device *device, Metric metric,
                        const InputFamily *family) {
    Error error = {""};
    Status status = STATUS_OK;
    for (size_t number = 0; number < family->count && status == STATUS_OK; number++) {
        Input input = family->make(number);
        // A cap of a fraction of a megabyte cannot hold even one panel of the longest rows.
        if (device->params.device_memory_mb == 0 || input.base.dim < 100)
            status = test_input(type, device, metric, &input, given_to(type, number), &error);
        if (status != STATUS_OK)
            error_prefix(&error, "input %zu, %zu x %zu, k = %zu: ", number, input.base.rows,
                         input.base.dim, input.k);
        input_destroy(&input);
    }
    char name[128];
    snprintf(name, sizeof name, "%s, %s: %s", type->name, metric_names[metric], family->name);
    tap_report(tap, status == STATUS_OK, name, error.message);
}

static void test_launched(Tap *tap, const Device *device) {
    const char *kernel = device->params.shape == SCAN_SHAPE_GPU ? "scan_gpu" : "scan_cpu";
    const char *other = device->params.shape == SCAN_SHAPE_GPU ? "scan_cpu" : "scan_gpu";
    const bool multiplied = cl_launch_count(device->opencl, "scan_products") > 0;
    tap_report(tap,
               cl_launch_count(device->opencl, kernel) > 0 &&
                   cl_launch_count(device->opencl, other) == 0 &&
                   multiplied == (device->params.kernel == SCAN_KERNEL_CLBLAST),
               "the chosen kernels ran, and no others", kernel);
}

static int choice(const char *param, const char *name) {
    return name_index(param_find(&device_params, param)->choices, name);
}

int main(int count, char **words) {
    DeviceParams params = {.device = words[1]};
    HostParams host = {0};
    if (count == 3)
        host.isa = name_index(isa_names, words[2]);
    else
        params = (DeviceParams){words[1], choice("kernel", words[2]), choice("shape", words[3]),
                                strtod(words[4], NULL)};
    if (count == 3 && !isa_supported(host.isa))
        return puts("1..0 # SKIP this processor lacks that instruction set") < 0;

    Tap tap = {0};
    Device device;
    Error error;
    const bool opened = device_open(&params, &host, &device, &error) == STATUS_OK;
    tap_report(&tap, opened && (count != 3 || device.isa == host.isa), "the device opens",
               error.message);
    if (opened && !device.opencl) {
        const char *fault = code_kernels_fault(&device.cpu);
        tap_report(&tap, !fault, "the kernels for codes agree with plain C", fault ? fault : "");
    }
    for (const IndexType *const *type = index_types; opened && *type; type++)
        for (Metric metric = 0; metric < METRIC_COUNT && variant_applies(*type, &params); metric++)
            for (const InputFamily *family = input_families; family->name; family++)
                test_family(&tap, *type, &device, metric, family);
    if (opened && device.opencl)
        test_launched(&tap, &device);
    device_close(&device);
    return tap_finish(&tap);
}
