// The fields are measured one after another, each with the values that have been chosen so far. A
// size is chosen by timing all of its values on one workload. A threshold is found by timing both
// of its sides on a series of workloads, up to the first on which the other side wins.
#include "harness/device_tuner/device_tuner.h"

#include "base/options.h"
#include "harness/device_tuner/timed_setting.h"
#include "harness/support/console.h"

#include <math.h>

// Other kernels than the scan only estimate their work, so their first launch has to be well short
// of the time at which later ones aim.
#define FIRST_LAUNCH_MS 20.0

enum {
    RUNS_IN_BUDGET = 800,
    PREPARATIONS_IN_BUDGET = 30,
    USUAL_DIM = 128,
    LEAST_CLBLAST_DIM = 32,
    MOST_CLBLAST_DIM = 2048,
};

typedef struct {
    const Device *device;
    double budget_ms;
    ClTuning chosen;
    Sheet *sheet;
} DeviceTuner;

static const Param *field_named(const char *name) {
    return param_find(&cl_tuning_params, name);
}

static Phrase setting_label(const Param *field, const ClTuning *tuning) {
    enum { DIGITS = 15 };
    Phrase label;
    option_format(field, tuning, DIGITS, label.text, sizeof label.text);
    return label;
}

static void add_row(const DeviceTuner *tuner, const char *setting, const char *workload, double ms,
                    const char *result) {
    sheet_add(tuner->sheet, "%s", setting);
    sheet_add(tuner->sheet, "%s", workload);
    sheet_add(tuner->sheet, "%s", phrase_figure(ms, 3, false).text);
    sheet_add(tuner->sheet, "%s", result);
}

// Lists the value that a field has been given, where no timed setting shows it.
static void add_value(const DeviceTuner *tuner, const char *name, const char *how) {
    add_row(tuner, setting_label(field_named(name), &tuner->chosen).text, "", NAN, how);
}

static Status grow(const DeviceTuner *tuner, TuningWorkload *workload, Error *error) {
    cl_set_tuning(tuner->device->opencl, &tuner->chosen);
    return workload_grow(workload, tuner->budget_ms / RUNS_IN_BUDGET,
                         tuner->budget_ms / PREPARATIONS_IN_BUDGET, error);
}

static Status compare(const DeviceTuner *tuner, SettingComparison *comparison, size_t *winner,
                      Error *error) {
    TRY(comparison_time(comparison, error));
    *winner = comparison_winner(comparison);
    for (size_t i = 0; i < comparison->count; i++) {
        const TimedSetting *setting = &comparison->settings[i];
        const char *const results[2][2] = {{"", "chosen"}, {"default", "default, chosen"}};
        add_row(tuner, setting->label.text, setting->workload->description.text,
                setting->unsupported ? NAN : setting_median_ms(setting),
                setting->unsupported ? "the device cannot run it"
                                     : results[i == comparison->usual][i == *winner]);
    }
    return STATUS_OK;
}

static Status choose_value(DeviceTuner *tuner, const char *name, TuningWorkload *workload,
                           Error *error) {
    console_note("Timing %s", name);
    const Param *field = field_named(name);
    double values[MAX_SWEEP];
    SettingComparison comparison = {.count = field->sweep(&tuner->chosen, NULL, values)};
    for (size_t i = 0; i < comparison.count; i++) {
        ClTuning tuning = tuner->chosen;
        param_store(field, (ParamValue){.number = values[i]}, &tuning);
        comparison.settings[i] =
            (TimedSetting){setting_label(field, &tuning), tuning, .workload = workload};
        if (values[i] == param_number(field, &tuner->chosen))
            comparison.usual = i;
    }
    size_t winner = 0;
    TRY(compare(tuner, &comparison, &winner, error));
    tuner->chosen = comparison.settings[winner].tuning;
    return STATUS_OK;
}

static Status tune_staged_writes(DeviceTuner *tuner, TuningWorkload *upload, Error *error) {
    return choose_value(tuner, "staged_writes", upload, error);
}

static Status tune_group(DeviceTuner *tuner, TuningWorkload *components, Error *error) {
    return choose_value(tuner, "group", components, error);
}

static Status measure_speed(DeviceTuner *tuner, TuningWorkload *scan, double *ms, Error *error) {
    SettingComparison alone = {{{phrase("a later run"), tuner->chosen, .workload = scan}},
                               .count = 1};
    TRY(comparison_time(&alone, error));
    *ms = setting_median_ms(alone.settings);
    const double work_per_ms = scan->work / *ms;
    tuner->chosen.speed = fmax(0.1, round(2e-5 * work_per_ms) / 10);
    tuner->chosen.launch_work = power_of_two_above((size_t)(FIRST_LAUNCH_MS * work_per_ms / 2));
    return STATUS_OK;
}

// The speed is measured before the tiles too, so that they are timed in launches of the right size.
static Status tune_scan(DeviceTuner *tuner, TuningWorkload *scan, Error *error) {
    double ms = 0;
    if (device_has_gpu_shape(tuner->device)) {
        TRY(measure_speed(tuner, scan, &ms, error));
        TRY(choose_value(tuner, "scan_tile", scan, error));
    }
    TRY(measure_speed(tuner, scan, &ms, error));
    add_row(tuner, setting_label(field_named("speed"), &tuner->chosen).text, scan->description.text,
            ms, "measured, in GFLOP/s");
    add_value(tuner, "launch_work", "follows from the speed");
    return STATUS_OK;
}

static Status clblast_wins(const DeviceTuner *tuner, size_t dim, bool *wins, Error *error) {
    TuningWorkload fused = {&exhaustive_workload, *tuner->device, .dim = dim}, clblast = fused;
    fused.device.params.kernel = SCAN_KERNEL_FUSED;
    clblast.device.params.kernel = SCAN_KERNEL_CLBLAST;
    const size_t usual_dim = tuner->chosen.clblast_least_dim;
    SettingComparison comparison = {
        {{phrase("kernel=fused"), tuner->chosen, .workload = &fused},
         {phrase("kernel=clblast"), tuner->chosen, .workload = &clblast}},
        .count = 2,
        .usual = usual_dim > 0 && dim >= usual_dim};
    size_t winner = 0;
    Status status;
    TRY_OR_DONE(grow(tuner, &fused, error));
    clblast.level = fused.level;
    TRY_OR_DONE(workload_prepare(&clblast, error));
    TRY_OR_DONE(compare(tuner, &comparison, &winner, error));
done:
    if (status != STATUS_OK)
        error_prefix(error, "in timing CLBlast, which --set kernel=fused leaves out: ");
    *wins = winner == 1;
    workload_release(&fused);
    workload_release(&clblast);
    return status;
}

// CLBlast stores its products, which matters the less the more dimensions there are.
static Status tune_clblast_least_dim(DeviceTuner *tuner, Error *error) {
    console_note("Timing clblast_least_dim");
    size_t least = 0;
    bool wins = true;
    for (size_t dim = MOST_CLBLAST_DIM; dim >= LEAST_CLBLAST_DIM && wins; dim /= 2) {
        TRY(clblast_wins(tuner, dim, &wins, error));
        least = wins ? dim : least;
    }
    tuner->chosen.clblast_least_dim = least;
    add_value(tuner, "clblast_least_dim", least > 0 ? "chosen" : "chosen: never");
    return STATUS_OK;
}

static Status cpu_wins(const DeviceTuner *tuner, TuningWorkload *search, size_t per_thread,
                       bool *wins, Error *error) {
    search->batch = per_thread * tuner->device->threads;
    SettingComparison comparison = {
        {{phrase("batches of %zu on the CPU", search->batch), tuner->chosen, .workload = search},
         {phrase("batches of %zu on the device", search->batch), tuner->chosen,
          .workload = search}},
        .count = 2,
        .usual = per_thread > tuner->chosen.cpu_batch,
        .approximate = true};
    comparison.settings[0].tuning.cpu_batch = per_thread;
    comparison.settings[1].tuning.cpu_batch = 0;
    size_t winner = 0;
    TRY(compare(tuner, &comparison, &winner, error));
    *wins = winner == 0;
    return STATUS_OK;
}

// If the CPU wins every batch that the workload has, a larger default stays.
static Status tune_cpu_batch(DeviceTuner *tuner, TuningWorkload *search, Error *error) {
    console_note("Timing cpu_batch");
    size_t most = 0;
    bool wins = true;
    for (size_t each = 1; each * tuner->device->threads <= search->queries && wins; each *= 2) {
        TRY(cpu_wins(tuner, search, each, &wins, error));
        most = wins ? each : most;
    }
    tuner->chosen.cpu_batch = wins ? max_size(most, tuner->chosen.cpu_batch) : most;
    add_value(tuner, "cpu_batch", "chosen, for each thread");
    return STATUS_OK;
}

static Status tune_graph_search(DeviceTuner *tuner, TuningWorkload *search, Error *error) {
    const size_t cpu_batch = tuner->chosen.cpu_batch;
    tuner->chosen.cpu_batch = 0;
    TRY(choose_value(tuner, "beam_group", search, error));
    tuner->chosen.cpu_batch = cpu_batch;
    return tune_cpu_batch(tuner, search, error);
}

typedef Status TuningStep(DeviceTuner *tuner, TuningWorkload *workload, Error *error);

static Status tune_on(DeviceTuner *tuner, const TuningWorkloadType *type, TuningStep *step,
                      Error *error) {
    TuningWorkload workload = {type, *tuner->device, .dim = USUAL_DIM};
    workload.device.params.device = "auto"; // keeps a graph on the CPU too
    workload.device.params.kernel = SCAN_KERNEL_FUSED;
    Status status = grow(tuner, &workload, error);
    if (status == STATUS_OK)
        status = step(tuner, &workload, error);
    workload_release(&workload);
    return status;
}

Status device_tune(const Device *device, double budget_s, ClTuning *tuning, Sheet *sheet,
                   Error *error) {
    DeviceTuner tuner = {device, 1e3 * budget_s, *cl_tuning(device->opencl), sheet};
    *sheet = (Sheet){.right_aligned = 1U << 2};
    SHEET_ADD_COLUMNS(sheet, "Setting", "Workload", "Time (ms)", "Result");
    TRY(tune_on(&tuner, &upload_workload, tune_staged_writes, error));
    TRY(tune_on(&tuner, &components_workload, tune_group, error));
    TRY(tune_on(&tuner, &exhaustive_workload, tune_scan, error));
    if (device_has_gpu_shape(device)) {
        if (device->params.kernel == SCAN_KERNEL_FUSED)
            add_value(&tuner, "clblast_least_dim", "default: not measured with kernel=fused");
        else
            TRY(tune_clblast_least_dim(&tuner, error));
        TRY(tune_on(&tuner, &graph_search_workload, tune_graph_search, error));
    } else {
        const char *const skipped[] = {"scan_tile", "clblast_least_dim", "beam_group", "cpu_batch"};
        for (size_t i = 0; i < COUNT_OF(skipped); i++)
            add_value(&tuner, skipped[i], "default: not measured in the CPU shape");
    }
    *tuning = tuner.chosen;
    return STATUS_OK;
}
