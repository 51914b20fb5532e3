// The selftest of an OpenCL device. Compiling takes most of its time, so it falls into parts that
// need different programs. A GPU runs the parts side by side, each in a context of its own.
//
// A GPU is spared the CPU shape. Its work-items have large stacks, and a GPU's driver reserves such
// a stack for every work-item that the device could hold.
#include "harness/selftest/check_list.h"

#include "harness/support/console.h"
#include "harness/support/text.h"
#include "kernels/device_group.h"
#include "kernels/opencl/sources.h"
#include "kernels/peak.h"

#include <stdio.h>

// The parts before these are the metrics.
enum { PART_ALGORITHMS = METRIC_COUNT, PART_CLBLAST, PART_COUNT };

// Only the CPU shape launches these.
static const char *const cpu_shape_kernels[] = {
    "scan_cpu", "count_candidates", "assign_with_bounds", "count_labels", "group_items", NULL};

// One OpenCL device under test.
typedef struct {
    Selftest *test;
    Phrase name;
    bool is_gpu;
    Device contexts[PART_COUNT];
    size_t context_count; // 1 or PART_COUNT
} Subject;

static Device with_kernels(Device device, ScanKernel kernel, ScanShape shape) {
    device.params.kernel = kernel;
    device.params.shape = shape;
    return device;
}

static void test_every_metric(const Subject *subject, Device device, const char *how,
                              CheckScope scope) {
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        selftest_vectors(subject->test, &device, phrase("%s, %s", subject->name.text, how).text,
                         metric, scope);
}

static void test_shape(const Subject *subject, Device device, size_t part, ScanShape shape) {
    device = with_kernels(device, SCAN_KERNEL_FUSED, shape);
    const Phrase variant =
        phrase("%s, %s shape", subject->name.text, shape == SCAN_SHAPE_GPU ? "GPU" : "CPU");
    if (part == PART_ALGORITHMS)
        selftest_algorithms(subject->test, &device, variant.text);
    else
        selftest_vectors(subject->test, &device, variant.text, (Metric)part, SCOPE_ALL);
}

static void test_part(const Subject *subject, size_t part) {
    const Device device = with_kernels(subject->contexts[part % subject->context_count],
                                       SCAN_KERNEL_FUSED, SCAN_SHAPE_AUTO);
    if (part == PART_CLBLAST) {
        test_every_metric(subject, with_kernels(device, SCAN_KERNEL_CLBLAST, SCAN_SHAPE_AUTO),
                          "CLBlast", SCOPE_NO_GRAPHS);
        selftest_primitives(subject->test, &device, subject->name.text);
        Error error;
        selftest_record(subject->test, subject->name.text, "probe loops",
                        peak_verify(device.opencl, &error), &error);
        return;
    }
    test_shape(subject, device, part, SCAN_SHAPE_GPU);
    if (!subject->is_gpu)
        test_shape(subject, device, part, SCAN_SHAPE_CPU);
}

static Status check_launched(const Subject *subject, const char *kernel, const char *file,
                             Error *error) {
    size_t launches = 0;
    for (size_t i = 0; i < subject->context_count; i++)
        launches += cl_launch_count(subject->contexts[i].opencl, kernel);
    const bool wanted = !subject->is_gpu || name_index(cpu_shape_kernels, kernel) < 0;
    if (wanted == (launches > 0))
        return STATUS_OK;
    return FAIL(error, STATUS_WRONG, "%s in %s %s", kernel, file,
                wanted ? "never ran" : "is for a CPU, and ran on a GPU");
}

// A kernel that is added without a check fails here.
static Status check_all_launched(const Subject *subject, Error *error) {
    for (const EmbeddedFile *file = cl_sources; file->name; file++) {
        for (const char *at = file->text; (at = strstr(at, "\nkernel "));) {
            at = strstr(at, "void") + strlen("void ");
            char name[64];
            snprintf(name, sizeof name, "%.*s", (int)strcspn(at, "("), at);
            TRY(check_launched(subject, name, file->name, error));
        }
    }
    return STATUS_OK;
}

static void test_parts(const Subject *subject, Error *error) {
    Selftest *test = subject->test;
    const size_t skipped_before = test->skipped;
    if (subject->context_count == 1) {
        for (size_t part = 0; part < PART_COUNT; part++)
            test_part(subject, part);
    } else {
#pragma omp parallel for num_threads(PART_COUNT)
        for (size_t part = 0; part < PART_COUNT; part++)
            test_part(subject, part);
    }
    const Status status =
        test->skipped > skipped_before
            ? FAIL(error, STATUS_UNSUPPORTED, "the skipped checks would have launched some")
            : check_all_launched(subject, error);
    selftest_record(test, subject->name.text, "every kernel was launched", status, error);
}

// Opens the device again with a tiny memory cap, so that rows have to go through it in pieces.
static Status test_pieces(const Subject *subject, size_t member, Error *error) {
    DeviceParams params = subject->test->params;
    params.device_memory_mb = subject->test->small ? 0.01 : 0.5;
    Device capped;
    const Status status = device_open(&params, &subject->test->host, &capped, error);
    if (status == STATUS_OK)
        test_every_metric(
            subject,
            with_kernels(*device_member(&capped, member), SCAN_KERNEL_FUSED, SCAN_SHAPE_AUTO),
            "in pieces", SCOPE_IN_PIECES);
    device_close(&capped);
    return status;
}

static Status test_member(Selftest *test, const Device *device, size_t member, Error *error) {
    const ClDeviceInfo *info = cl_info(device_member(device, member)->opencl);
    const size_t members = device_count(device);
    Subject subject = {test,
                       members > 1 ? phrase("opencl %zu of %zu", member + 1, members)
                                   : phrase("opencl"),
                       info->is_gpu,
                       {*device_member(device, member)},
                       info->is_gpu && device->threads > 1 ? PART_COUNT : 1};
    console_note("Testing %s. Compiling may take a minute the first time.", info->name);
    Device reopened[PART_COUNT] = {0};
    Status status;
    for (size_t i = 1; i < subject.context_count; i++) {
        TRY_OR_DONE(device_open(&test->params, &test->host, &reopened[i], error));
        subject.contexts[i] = *device_member(&reopened[i], member);
    }
    test_parts(&subject, error);
    status = test_pieces(&subject, member, error);
done:
    for (size_t i = 1; i < subject.context_count; i++)
        device_close(&reopened[i]);
    return status;
}

Status selftest_opencl(Selftest *test, const Device *device, Error *error) {
    for (size_t member = 0; member < device_count(device); member++)
        TRY(test_member(test, device, member, error));
    return STATUS_OK;
}
