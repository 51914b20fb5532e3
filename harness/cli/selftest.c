#include "harness/cli/command.h"

#include "harness/selftest/selftest.h"
#include "harness/support/console.h"

#include <stdio.h>

// Without --device: the CPU, and the best OpenCL device if there is one.
static Status test_both(Selftest *test, Error *error) {
    TRY(selftest_run(test, error));
    test->params.device = "opencl";
    const Status status = selftest_run(test, error);
    if (status != STATUS_UNSUPPORTED)
        return status;
    console_warn("OpenCL was not tested: %s", error->message);
    return STATUS_OK;
}

static Status run(const Arguments *arguments, Error *error) {
    Selftest test = {.small = argument(arguments, "--small") != NULL};
    TRY(options_resolve(&arguments->params,
                        OPTION_TARGETS({&device_params, &test.params}, {&host_params, &test.host}),
                        NULL, error));
    TRY((argument(arguments, "--device") ? selftest_run : test_both)(&test, error));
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
    {"--device", "NAME", DEVICE_NAMES_HELP " (default: cpu and opencl)", "device"},
    {"--small", NULL, "Use only tiny inputs, for a simulator such as Oclgrind", NULL},
    OPTION_THREADS,
    OPTION_ISA,
    {0},
};

const Command selftest_command = {
    "selftest", "", 0, 0, "Check every kernel on a device against a float64 reference",
    options,    run};
