#include "harness/cli/devices.h"

#include "base/memory.h"
#include "harness/cli/command.h"
#include "harness/run/environment.h"
#include "harness/support/console.h"
#include "harness/support/sheet.h"
#include "kernels/peak.h"
#include "kernels/tuning_cache.h"

enum { USUAL_BUDGET_S = 20, ON_CPU = -1 };

typedef struct {
    const DevicesRequest *request;
    bool probe;
    bool probe_all; // no device was named
    Sheet sheet;
    bool failed;
} Listing;

Status devices_open_number(const DevicesRequest *request, const HostParams *host, int number,
                           Device *device, Error *error) {
    const Phrase name = number == ON_CPU ? phrase("cpu") : phrase("opencl:%d", number);
    DeviceParams params = request->params;
    params.device = name.text;
    return device_open(&params, host, device, error);
}

// A device that was not chosen, or cannot be measured, is still listed.
static void add_peak(Listing *listing, int number, const char *name, bool chosen) {
    if (!listing->probe)
        return;
    Peak peak = {0};
    if (chosen || listing->probe_all) {
        console_note("Measuring %s", name);
        const DevicesRequest *request = listing->request;
        Device device = {0};
        Error error;
        if (devices_open_number(request, &request->host, number, &device, &error) != STATUS_OK ||
            peak_measure(&device, &peak, &error) != STATUS_OK) {
            console_warn("%s: %s", name, error.message);
            listing->failed = true;
            peak = (Peak){0};
        }
        device_close(&device);
    }
    const double figures[] = {peak.uploaded, peak.gflops, peak.gigabytes};
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        sheet_add(&listing->sheet, "%s", figures[i] > 0 ? phrase("%.1f", figures[i]).text : "-");
}

static void add_cpu(const Device *cpu, Sheet *sheet) {
    cJSON *environment = environment_of_host(cpu);
    sheet_add(sheet, "cpu");
    sheet_add(sheet, "%s", json_text(environment, "cpu"));
    sheet_add(sheet, "CPU");
    sheet_add(sheet, "%s", isa_names[cpu->isa]);
    sheet_add(sheet, "-");
    sheet_add(sheet, "%zu", cpu->threads);
    sheet_add(sheet, "%zu", memory_limit() / MIB);
    cJSON_Delete(environment);
}

static Status add_opencl(Listing *listing, size_t number, Error *error) {
    const DevicesRequest *request = listing->request;
    const ClDeviceInfo *info = &request->infos[number];
    bool tuned = false, chosen = false;
    TRY(tuning_cache_read(&(TuningKey){request->host.tuning_cache, info, request->params.shape},
                          &(ClTuning){0}, &tuned, error));
    const Phrase name = phrase("opencl:%zu", number);
    Sheet *sheet = &listing->sheet;
    sheet_add(sheet, "%s%s", name.text,
              number == cl_best_device(request->infos, request->count) ? ", opencl" : "");
    sheet_add(sheet, "%s", info->name);
    sheet_add(sheet, "%s", info->is_gpu ? "GPU" : "not a GPU");
    sheet_add(sheet, "%s %s", info->platform, info->driver);
    sheet_add(sheet, "%s", tuned ? "measured" : "default");
    sheet_add(sheet, "%zu", info->compute_units);
    sheet_add(sheet, "%zu", info->memory / MIB);
    for (size_t i = 0; i < request->chosen.count; i++)
        chosen |= request->chosen.numbers[i] == (int)number;
    add_peak(listing, (int)number, name.text, chosen);
    return STATUS_OK;
}

static Status list(const DevicesRequest *request, const Device *cpu, const Arguments *arguments,
                   Error *error) {
    Listing listing = {request, argument(arguments, "--probe") != NULL,
                       !options_value(&arguments->params, "device"), .sheet.right_aligned = ~0x1fU};
    SHEET_ADD_COLUMNS(&listing.sheet, "Device", "Name", "Type", "Runs on", "Tuning", "Units",
                      "Memory (MB)");
    if (listing.probe)
        SHEET_ADD_COLUMNS(&listing.sheet, "Upload (GB/s)", "FMA peak (GFLOP/s)",
                          "Bandwidth (GB/s)");
    add_cpu(cpu, &listing.sheet);
    add_peak(&listing, ON_CPU, "cpu", request->chosen.count == 0);
    Status status = STATUS_OK;
    for (size_t i = 0; i < request->count && status == STATUS_OK; i++)
        status = add_opencl(&listing, i, error);
    Text out = {0};
    sheet_finish(&listing.sheet, false, &out);
    text_print(&out);
    return listing.failed ? FAIL(error, STATUS_FAILED, "a device could not be measured") : status;
}

static Status choose_devices(const Arguments *arguments, DevicesRequest *request, Error *error) {
    const bool tune = argument(arguments, "--tune") != NULL;
    const char *name = request->params.device;
    if (tune || options_value(&arguments->params, "device"))
        TRY(device_numbers(name, &request->chosen, error));
    if (tune && request->chosen.count == 0)
        return FAIL(
            error, STATUS_BAD_INPUT,
            "--device %s is the CPU here, which has nothing to tune; choose an OpenCL device",
            name);
    if (cl_list_devices(request->infos, &request->count, error) != STATUS_OK)
        console_warn("%s", error->message);
    for (size_t i = 0; i < request->chosen.count; i++)
        if ((size_t)request->chosen.numbers[i] >= request->count)
            return FAIL(error, STATUS_UNSUPPORTED,
                        "there is no opencl:%d; leave out --device to list the devices",
                        request->chosen.numbers[i]);
    return STATUS_OK;
}

static Status run(const Arguments *arguments, Error *error) {
    DevicesRequest request = {0};
    OptionList given = arguments->params;
    given.earlier = &(OptionList){.texts = OPTION_FLAGS("device=opencl:all")};
    TRY(options_resolve(
        &given, OPTION_TARGETS({&device_params, &request.params}, {&host_params, &request.host}),
        NULL, error));
    double budget_s = USUAL_BUDGET_S;
    TRY(argument_positive(arguments, "--budget", 1e6, "a number of seconds above 0", &budget_s,
                          error));
    Device cpu;
    TRY(devices_open_number(&request, &request.host, ON_CPU, &cpu, error));
    TRY(choose_devices(arguments, &request, error));
    if (argument(arguments, "--tune"))
        TRY(devices_tune(&request, budget_s, error));
    return list(&request, &cpu, arguments, error);
}

static const Option options[] = {
    {"--probe", NULL,
     "Measure each device's upload speed, peak arithmetic speed (FMA) and memory bandwidth", NULL},
    {"--tune", NULL,
     "Measure the sizes and thresholds that suit each OpenCL device, and save them for later runs",
     NULL},
    {"--device", "NAME", "Probe or tune only these: " DEVICE_NAMES_HELP, "device"},
    {"--budget", "SECONDS",
     "Size --tune's workloads for about this long a device, apart from compiling (default: 20)",
     NULL},
    OPTION_SET,
    OPTION_THREADS,
    OPTION_ISA,
    {0},
};

const Command devices_command = {
    "devices", "", 0, 0, "List the CPU and the OpenCL devices, and measure or tune them",
    options,   run};
