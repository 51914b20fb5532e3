#include "harness/cli/command.h"

#include "harness/selftest/selftest.h"
#include "harness/support/console.h"

#include <stdio.h>

static Status test_device(const cJSON *settings, const char *name, Selftest *test, Error *error) {
    settings_fill(settings, &device_params, &test->params);
    settings_fill(settings, &host_params, &test->host);
    if (name)
        test->params.device = name;
    return selftest_run(test, error);
}

// Without --device: the CPU, and the best OpenCL device if there is one.
static Status test_both(const cJSON *settings, Selftest *test, Error *error) {
    TRY(test_device(settings, "cpu", test, error));
    const Status status = test_device(settings, "opencl", test, error);
    if (status != STATUS_UNSUPPORTED)
        return status;
    console_warn("OpenCL was not tested: %s", error->message);
    return STATUS_OK;
}

static Status run(const Arguments *arguments, Error *error) {
    cJSON *settings = NULL;
    TRY(overrides_settings(&arguments->overrides, "", &(Tables){{&device_params, &host_params}},
                           NULL, &settings, error));
    Selftest test = {.small = argument(arguments, "--small") != NULL};
    const Status status = argument(arguments, "--device")
                              ? test_device(settings, NULL, &test, error)
                              : test_both(settings, &test, error);
    cJSON_Delete(settings);
    TRY(status);
    printf("%zu of %zu checks passed", test.checks - test.failures - test.skipped, test.checks);
    if (test.skipped > 0)
        printf(", and %zu were skipped", test.skipped);
    putchar('\n');
    if (test.failures > 0)
        return FAIL(error, STATUS_WRONG, "do not trust results from a device that fails a check");
    if (test.skipped > 0)
        return FAIL(error, STATUS_UNDECIDED,
                    "the device could not run every check, so it is not shown to be right; each "
                    "skipped line gives the reason");
    return STATUS_OK;
}

static const Option options[] = {
    {"--device", "NAME", "cpu, opencl, opencl:N or auto (default: cpu and opencl)", "device"},
    {"--small", NULL, "Use only tiny inputs, for a simulator", NULL},
    OPTION_THREADS,
    OPTION_ISA,
    {0},
};

const Command selftest_command = {
    "selftest", "", 0, 0, "Check every kernel on a device against a float64 reference",
    options,    run};
