#include "harness/selftest/selftest.h"

#include "harness/selftest/check_list.h"
#include "harness/selftest/checks.h"
#include "harness/support/text.h"

#include <stdio.h>

// The small cases come first in each list. Each crosses a tile's edge, in the rows, the queries or
// the dimensions.
static const Case scan_cases[] = {
    {.n = 300, .dim = 9, .queries = 7, .k = 4, .spread = 1},
    {.n = 18, .dim = 17, .queries = 65, .k = 1, .offset = 1e5F, .spread = 1},
    {.n = 1, .dim = 1, .queries = 1, .k = 1, .spread = 1},
    {.n = 30011, .dim = 32, .queries = 70, .k = 15, .spread = 1},
    {.n = 1100, .dim = 32, .queries = 400, .k = 10, .spread = 1},
    {.n = 1025, .dim = 33, .queries = 400, .k = 100, .offset = 1e6F, .spread = 1},
    {.n = 700, .dim = 784, .queries = 13, .k = 10, .offset = 100, .spread = 50},
    {.n = 1500, .dim = 5, .queries = 6, .k = MAX_K, .spread = 1},
    {.n = 200, .dim = 20, .queries = 9, .k = 3, .spread = 1e30F},
    {.n = 200, .dim = 20, .queries = 9, .k = 3, .spread = 1e-28F},
    {.n = 20, .dim = 4, .queries = 17000, .k = 2, .spread = 1}, // two batches at once, on a card
};

static const Case code_cases[] = {
    {.n = 900, .dim = 7, .queries = 11, .k = 3, .spread = 1},
    {.n = 1, .dim = 1, .queries = 1, .k = 1, .spread = 1},
    {.n = 30011, .dim = 16, .queries = 256, .k = 16, .spread = 1},
    {.n = 100, .dim = 784, .queries = 100, .k = 25, .offset = 1e6F, .spread = 1},
    {.n = 200, .dim = 20, .queries = 9, .k = 3, .spread = 1e30F},
    {.n = 200, .dim = 20, .queries = 9, .k = 3, .spread = 1e-28F},
};

static const Case bounds_cases[] = {
    {.n = 60, .dim = 49, .k = 17, .spread = 1},
    {.n = 3001, .dim = 100, .k = 130, .spread = 1},
    {.n = 700, .dim = 784, .k = 20, .offset = 1e4F, .spread = 50},
    {.n = 200, .dim = 64, .k = 9, .spread = 1e30F},
    {.n = 200, .dim = 64, .k = 9, .spread = 1e-28F},
};

static const Case graph_cases[] = {
    {.n = 70, .dim = 33, .queries = 2, .k = 4, .spread = 1},
    {.n = 1, .dim = 1, .queries = 1, .k = 1, .spread = 1},
    {.n = 2003, .dim = 32, .queries = 30, .k = 15, .spread = 1},
    {.n = 300, .dim = 784, .queries = 5, .k = 10, .offset = 100, .spread = 50},
    {.n = 200, .dim = 1536, .queries = 5, .k = 10, .spread = 1},
    {.n = 250, .dim = 5, .queries = 6, .k = 100, .spread = 1},
    {.n = 200, .dim = 20, .queries = 9, .k = 3, .spread = 1e30F},
    {.n = 200, .dim = 20, .queries = 9, .k = 3, .spread = 1e-28F},
};

// An odd dimension puts rows at every alignment, and the last allows the widest loads. The values
// span the range of a byte.
static const Case narrow_cases[] = {
    {.n = 70, .dim = 11, .queries = 3, .k = 4, .spread = 127},
    {.n = 2003, .dim = 131, .queries = 30, .k = 15, .spread = 127},
    {.n = 300, .dim = 144, .queries = 5, .k = 15, .spread = 127},
};

enum { EUCLIDEAN = 1 << METRIC_EUCLIDEAN, COSINE = 1 << METRIC_COSINE, IP = 1 << METRIC_IP };
enum { EVERY_METRIC = EUCLIDEAN | COSINE | IP };

typedef struct {
    const char *name;
    Check *run;
    const Case *cases;
    size_t case_count, small_count;
    unsigned metrics;
    CheckScope least_scope;
    ElementType element;
} CheckEntry;

#define CASES(array, small) .cases = (array), COUNT_OF(array), (small)

// Every pairing of a metric and an element type compiles its own programs. The metrics all read
// rows in the same way, so a narrow type is checked under one of them.
static const CheckEntry checks[] = {
    {"scan of all points", check_scan_of_all, CASES(scan_cases, 2), EVERY_METRIC},
    {"scan of lists", check_scan_of_lists, CASES(scan_cases, 2), EVERY_METRIC},
    {"scan of codes", check_scan_of_codes, CASES(code_cases, 1), EUCLIDEAN},
    {"scan of uint8 rows", check_exact_search, CASES(narrow_cases, 1), EUCLIDEAN,
     .element = ELEMENT_UINT8},
    {"scan of fp16 rows", check_exact_search, CASES(narrow_cases, 1), COSINE,
     .element = ELEMENT_FLOAT16},
    {"scan of int8 rows", check_exact_search, CASES(narrow_cases, 1), IP, .element = ELEMENT_INT8},
    {"k-means step", check_kmeans_step, CASES(scan_cases, 2), EVERY_METRIC},
    {"k-means bounds", check_kmeans_bounds, CASES(bounds_cases, 1), EUCLIDEAN | COSINE,
     SCOPE_NO_GRAPHS},
    {"graph build and search", check_graph, CASES(graph_cases, 1), EVERY_METRIC, SCOPE_ALL},
    {"graph of fp16 rows", check_graph, CASES(narrow_cases, 1), EUCLIDEAN, SCOPE_ALL,
     ELEMENT_FLOAT16},
};

void selftest_record(Selftest *test, const char *variant, const char *what, Status status,
                     const Error *error) {
    flockfile(stdout); // which guards the counts too
    test->checks++;
    test->skipped += status == STATUS_UNSUPPORTED;
    test->failures += status != STATUS_OK && status != STATUS_UNSUPPORTED;
    if (status == STATUS_OK)
        printf("ok     %s: %s\n", variant, what);
    else
        printf("%s %s: %s: %s\n", status == STATUS_UNSUPPORTED ? "skipped" : "FAILED", variant,
               what, error->message);
    fflush(stdout);
    funlockfile(stdout);
}

static Status run_cases(const CheckEntry *check, const Device *device, Metric metric, bool small,
                        Error *error) {
    for (size_t i = 0; i < (small ? check->small_count : check->case_count); i++) {
        Case input = check->cases[i];
        input.element = check->element;
        const Status status = check->run(device, metric, &input, error);
        if (status != STATUS_OK) {
            error_prefix(error, "at %zu × %zu, k = %zu: ", input.n, input.dim, input.k);
            return status;
        }
    }
    return STATUS_OK;
}

void selftest_vectors(Selftest *test, const Device *device, const char *variant, Metric metric,
                      CheckScope scope) {
    for (const CheckEntry *check = checks; check < checks + COUNT_OF(checks); check++) {
        if (scope < check->least_scope || !(check->metrics >> metric & 1))
            continue;
        Error error;
        selftest_record(test, variant, phrase("%s, %s", check->name, metric_names[metric]).text,
                        run_cases(check, device, metric, test->small, &error), &error);
    }
}

void selftest_algorithms(Selftest *test, const Device *device, const char *variant) {
    for (const Algorithm *const *algorithm = algorithms; *algorithm; algorithm++) {
        Error error;
        size_t variants = 0; // stays so if the algorithm has no form for this device
        const Status status = check_algorithm(*algorithm, device, test->small, &variants, &error);
        if (variants > 0 || status != STATUS_OK)
            selftest_record(test, variant, (*algorithm)->name, status, &error);
    }
}

void selftest_primitives(Selftest *test, const Device *device, const char *variant) {
    Error error;
    Status status = STATUS_OK;
    for (Op op = 0; op < OP_COUNT && status == STATUS_OK; op++)
        status = check_primitive(op, device, test->small, &error);
    selftest_record(test, variant, "array primitives", status, &error);
}

static void test_cpu(Selftest *test, Device *device) {
    const Isa highest = device->isa;
    for (Isa isa = ISA_PLAIN; isa <= highest; isa++) {
        if (!isa_supported(isa))
            continue;
        device->cpu = cpu_kernels(device->isa = isa);
        const Phrase variant = phrase("cpu, %s", isa_names[isa]);
        for (Metric metric = 0; metric < METRIC_COUNT; metric++)
            selftest_vectors(test, device, variant.text, metric, SCOPE_ALL);
        selftest_primitives(test, device, variant.text);
    }
    selftest_algorithms(test, device, "cpu");
}

Status selftest_run(Selftest *test, Error *error) {
    Device device;
    Status status = device_open(&test->params, &test->host, &device, error);
    if (status == STATUS_OK && device.opencl)
        status = selftest_opencl(test, &device, error);
    else if (status == STATUS_OK)
        test_cpu(test, &device);
    device_close(&device);
    return status;
}
