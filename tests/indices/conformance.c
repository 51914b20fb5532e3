// Every registered index and metric against the oracle, on one variant of a device:
//     conformance cpu ISA
//     conformance opencl KERNEL SHAPE MEMORY_MB
#include "indices/index.h"
#include "tests/indices/inputs.h"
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

static Status search_and_judge(const IndexType *type, const void *index, const void *params,
                               const Input *input, Metric metric, bool exact, Error *error) {
    const Oracle oracle = {input->base.values, input->base.rows, input->base.dim,
                           metric == METRIC_COSINE};
    Neighbours found;
    Status status;
    TRY_OR_DONE(neighbours_create(input->queries.rows, input->k, &found, error));
    TRY_OR_DONE(type->search(index, params, &input->queries, &found, &(uint64_t){0}, error));
    for (size_t query = 0; query < found.rows; query++) {
        const Neighbours row = neighbours_slice(&found, query, 1);
        const char *fault = oracle_judge(&oracle, matrix_row(&input->queries, query), row.ids,
                                         row.distances, row.k, exact, NULL);
        if (fault)
            TRY_OR_DONE(FAIL(error, STATUS_WRONG, "query %zu: %s", query, fault));
    }
done:
    neighbours_destroy(&found);
    return status;
}

// With its defaults an index must be sound, and at its widest exact.
static Status test_input(const IndexType *type, const Device *device, Metric metric,
                         const Input *input, Error *error) {
    const DataShape shape = {input->base.rows, input->base.dim, input->queries.rows, input->k};
    void *params = params_with(&type->params, &shape, (const Given[]){{0}}), *index = NULL;
    Status status;
    TRY_OR_DONE(index_check(type, params, &shape, MODE_QUERY, error));
    TRY_OR_DONE(type->build(params, &(IndexInput){device, input->base, metric}, &index, error));
    if (!type->exhaustive)
        TRY_OR_DONE(search_and_judge(type, index, params, input, metric, false, error));
    widen(type, &shape, params);
    TRY_OR_DONE(search_and_judge(type, index, params, input, metric, true, error));
done:
    type->destroy(index);
    free(params);
    return status;
}

static void test_family(Tap *tap, const IndexType *type, const Device *device, Metric metric,
                        const InputFamily *family) {
    Error error = {""};
    Status status = STATUS_OK;
    for (size_t number = 0; number < family->count && status == STATUS_OK; number++) {
        Input input = family->make(number);
        // A cap of a fraction of a megabyte cannot hold even one panel of the longest rows.
        if (device->params.device_memory_mb == 0 || input.base.dim < 100)
            status = test_input(type, device, metric, &input, &error);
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
    for (const IndexType *const *type = index_types; opened && *type; type++)
        for (Metric metric = 0; metric < METRIC_COUNT; metric++)
            for (const InputFamily *family = input_families; family->name; family++)
                test_family(&tap, *type, &device, metric, family);
    if (opened && device.opencl)
        test_launched(&tap, &device);
    device_close(&device);
    return tap_finish(&tap);
}
