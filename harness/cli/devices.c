#include "harness/cli/command.h"

#include "base/memory.h"
#include "harness/run/environment.h"
#include "harness/support/console.h"
#include "harness/support/sheet.h"
#include "kernels/peak.h"

#include <stdio.h>

static Status add_peak(const char *name, const HostParams *host, Sheet *sheet, Error *error) {
    console_note("Measuring %s", name);
    Device device;
    Peak peak;
    Status status;
    TRY_OR_DONE(device_open(&(DeviceParams){.device = name}, host, &device, error));
    TRY_OR_DONE(peak_measure(&device, &peak, error));
    sheet_add(sheet, "%.1f", peak.gflops);
    sheet_add(sheet, "%.1f", peak.gigabytes);
done:
    device_close(&device);
    return status;
}

// A device that cannot be measured is still listed.
static void finish_row(const char *name, const HostParams *host, bool probe, Sheet *sheet,
                       Status *verdict) {
    Error error;
    if (probe && add_peak(name, host, sheet, &error) != STATUS_OK) {
        console_warn("%s: %s", name, error.message);
        sheet_add(sheet, "-");
        sheet_add(sheet, "-");
        *verdict = STATUS_FAILED;
    }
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
    static const char *const headings[] = {
        "Device",          "Name", "Type", "Runs on", "Units", "Memory (MB)", "FMA peak (GFLOP/s)",
        "Bandwidth (GB/s)"};
    cJSON *settings = NULL;
    TRY(overrides_settings(&arguments->overrides, "", &(Tables){{&host_params}}, NULL, &settings,
                           error));
    HostParams host;
    settings_fill(settings, &host_params, &host);
    cJSON_Delete(settings);
    Device cpu;
    TRY(device_open(&(DeviceParams){.device = "cpu"}, &host, &cpu, error));

    const bool probe = argument(arguments, "--probe") != NULL;
    Sheet sheet = {.columns = COUNT_OF(headings) - (probe ? 0 : 2), .right_aligned = ~0xfU};
    for (size_t i = 0; i < sheet.columns; i++)
        sheet_add(&sheet, "%s", headings[i]);
    Status verdict = STATUS_OK;
    add_cpu(&cpu, &sheet);
    finish_row("cpu", &host, probe, &sheet, &verdict);

    ClDeviceInfo devices[CL_MOST_DEVICES];
    size_t count = 0;
    if (cl_list_devices(devices, &count, error) != STATUS_OK)
        console_warn("%s", error->message);
    for (size_t i = 0; i < count; i++) {
        char *name = formatted("opencl:%zu", i);
        add_opencl(name, &devices[i], i == cl_best_device(devices, count), &sheet);
        finish_row(name, &host, probe, &sheet, &verdict);
        free(name);
    }
    Text out = {0};
    sheet_finish(&sheet, false, &out);
    fputs(out.bytes, stdout);
    free(out.bytes);
    return verdict == STATUS_OK ? STATUS_OK
                                : FAIL(error, verdict, "a device could not be measured");
}

static const Option options[] = {
    {"--probe", NULL, "Measure each device's FMA peak and memory bandwidth", NULL},
    OPTION_THREADS,
    OPTION_ISA,
    {0},
};

const Command devices_command = {"devices", "", 0, 0, "List the CPU and the OpenCL devices",
                                 options,   run};
