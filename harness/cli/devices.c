#include "harness/cli/command.h"

#include "base/memory.h"
#include "harness/run/environment.h"
#include "harness/support/console.h"
#include "harness/support/sheet.h"
#include "kernels/peak.h"

#include <stdio.h>

// Opens the device, unless `open` is that device already. A device that cannot be measured is still
// listed.
static Status add_peak(const char *name, const Device *open, const HostParams *host, Sheet *sheet) {
    console_note("Measuring %s", name);
    Device device = {0};
    Peak peak;
    Error error;
    const bool measured = (open || device_open(&(DeviceParams){.device = name}, host, &device,
                                               &error) == STATUS_OK) &&
                          peak_measure(open ? open : &device, &peak, &error) == STATUS_OK;
    device_close(&device);
    if (!measured) {
        console_warn("%s: %s", name, error.message);
        sheet_add(sheet, "-");
        sheet_add(sheet, "-");
        return STATUS_FAILED;
    }
    sheet_add(sheet, "%.1f", peak.gflops);
    sheet_add(sheet, "%.1f", peak.gigabytes);
    return STATUS_OK;
}

static void add_cpu(const Device *cpu, Sheet *sheet) {
    cJSON *environment = environment_of_host(cpu);
    sheet_add(sheet, "cpu");
    sheet_add(sheet, "%s", json_text(environment, "cpu"));
    sheet_add(sheet, "CPU");
    sheet_add(sheet, "%s", isa_names[cpu->isa]);
    sheet_add(sheet, "%zu", cpu->threads);
    sheet_add(sheet, "%zu", memory_limit() / MIB);
    cJSON_Delete(environment);
}

static void add_opencl(const char *name, const ClDeviceInfo *info, bool best, Sheet *sheet) {
    sheet_add(sheet, "%s%s", name, best ? ", opencl" : "");
    sheet_add(sheet, "%s", info->name);
    sheet_add(sheet, "%s", info->is_gpu ? "GPU" : "not a GPU");
    sheet_add(sheet, "%s %s", info->platform, info->driver);
    sheet_add(sheet, "%zu", info->compute_units);
    sheet_add(sheet, "%zu", info->memory / MIB);
}

static Status run(const Arguments *arguments, Error *error) {
    HostParams host;
    TRY(options_resolve(&arguments->params, OPTION_TARGETS({&host_params, &host}), NULL, error));
    Device cpu;
    TRY(device_open(&(DeviceParams){.device = "cpu"}, &host, &cpu, error));

    const bool probe = argument(arguments, "--probe") != NULL;
    Sheet sheet = {.right_aligned = ~0xfU};
    SHEET_ADD_COLUMNS(&sheet, "Device", "Name", "Type", "Runs on", "Units", "Memory (MB)");
    if (probe)
        SHEET_ADD_COLUMNS(&sheet, "FMA peak (GFLOP/s)", "Bandwidth (GB/s)");
    add_cpu(&cpu, &sheet);
    Status verdict = probe ? add_peak("cpu", &cpu, &host, &sheet) : STATUS_OK;

    ClDeviceInfo devices[CL_MOST_DEVICES];
    size_t count = 0;
    if (cl_list_devices(devices, &count, error) != STATUS_OK)
        console_warn("%s", error->message);
    for (size_t i = 0; i < count; i++) {
        const Phrase name = phrase("opencl:%zu", i);
        add_opencl(name.text, &devices[i], i == cl_best_device(devices, count), &sheet);
        if (probe && add_peak(name.text, NULL, &host, &sheet) != STATUS_OK)
            verdict = STATUS_FAILED;
    }
    Text out = {0};
    sheet_finish(&sheet, false, &out);
    fputs(out.bytes, stdout);
    free(out.bytes);
    return verdict == STATUS_OK ? STATUS_OK
                                : FAIL(error, verdict, "a device could not be measured");
}

static const Option options[] = {
    {"--probe", NULL, "Measure each device's peak arithmetic speed (FMA) and memory bandwidth",
     NULL},
    OPTION_THREADS,
    OPTION_ISA,
    {0},
};

const Command devices_command = {"devices", "", 0, 0, "List the CPU and the OpenCL devices",
                                 options,   run};
