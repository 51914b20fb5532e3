#include "harness/device_tuner/timed_setting.h"

#include "base/memory.h"
#include "harness/run/measure.h"

#include <string.h>

// A setting has to take at most this share of the default's time, in all rounds but one. Of two
// equally fast settings, one does so by chance less than once in 50 times.
#define WINNING_SHARE 0.97

#define LEAST_APPROXIMATE_OVERLAP 0.9

// The share of the answer's values that are anywhere in the same row of `expected`.
static double overlap(const TuningWorkload *workload, const int32_t *expected) {
    const size_t width = workload->answer_width, count = workload->answer_rows * width;
    size_t shared = 0;
    for (size_t i = 0; i < count; i++) {
        bool found = false;
        for (size_t column = 0; column < width; column++)
            found |= workload->answer[i / width * width + column] == expected[i];
        shared += found;
    }
    return (double)shared / (double)count;
}

static size_t answer_count(const TuningWorkload *workload) {
    return workload->answer_rows * workload->answer_width;
}

static Status time_once(const TimedSetting *setting, double *ms, Error *error) {
    cl_set_tuning(setting->workload->device.opencl, &setting->tuning);
    return workload_time(setting->workload, ms, error);
}

static Status time_and_check(const SettingComparison *comparison, const TimedSetting *setting,
                             const int32_t *expected, double *ms, Error *error) {
    const TuningWorkload *workload = setting->workload;
    TRY(time_once(setting, ms, error));
    if (comparison->approximate
            ? overlap(workload, expected) >= LEAST_APPROXIMATE_OVERLAP
            : memcmp(workload->answer, expected, answer_count(workload) * sizeof *expected) == 0)
        return STATUS_OK;
    return FAIL(error, STATUS_WRONG,
                "%s gives another answer than the first run of %s did (%s); `anngrid selftest` "
                "checks the device",
                setting->label.text, comparison->settings[comparison->usual].label.text,
                workload->description.text);
}

// An untimed run of each setting comes first, in which it may compile.
static Status time_rounds(SettingComparison *comparison, const int32_t *expected, Error *error) {
    TimedSetting *const first = comparison->settings, *const end = first + comparison->count;
    for (TimedSetting *setting = first; setting < end; setting++) {
        const Status status = time_and_check(comparison, setting, expected, &(double){0}, error);
        setting->unsupported = status == STATUS_UNSUPPORTED;
        if (status != STATUS_OK && !setting->unsupported)
            return status;
    }
    for (size_t round = 0; round < SETTING_ROUNDS; round++)
        for (TimedSetting *setting = first; setting < end; setting++)
            if (!setting->unsupported)
                TRY(time_and_check(comparison, setting, expected, &setting->ms[round], error));
    return STATUS_OK;
}

Status comparison_time(SettingComparison *comparison, Error *error) {
    const TimedSetting *usual = &comparison->settings[comparison->usual];
    TRY(time_once(usual, &(double){0}, error));
    int32_t *expected = NULL;
    TRY(ALLOCATE(expected, answer_count(usual->workload), error));
    memcpy(expected, usual->workload->answer, answer_count(usual->workload) * sizeof *expected);
    const Status status = time_rounds(comparison, expected, error);
    free(expected);
    return status;
}

double setting_median_ms(const TimedSetting *setting) {
    return samples_median(setting->ms, SETTING_ROUNDS);
}

static bool wins_clearly(const TimedSetting *setting, const TimedSetting *usual) {
    size_t wins = 0;
    for (size_t round = 0; round < SETTING_ROUNDS; round++)
        wins += setting->ms[round] <= WINNING_SHARE * usual->ms[round];
    return !setting->unsupported && wins + 1 >= SETTING_ROUNDS;
}

size_t comparison_winner(const SettingComparison *comparison) {
    const TimedSetting *settings = comparison->settings;
    size_t winner = comparison->usual;
    for (size_t i = 0; i < comparison->count; i++)
        if (wins_clearly(&settings[i], &settings[comparison->usual]) &&
            setting_median_ms(&settings[i]) < setting_median_ms(&settings[winner]))
            winner = i;
    return winner;
}
