// Timing a few settings of a device in turns, checking their answers, and choosing among them.
#pragma once

#include "harness/device_tuner/workload.h"

enum { SETTING_ROUNDS = 9 };

typedef struct {
    Phrase label;
    ClTuning tuning;
    TuningWorkload *workload;
    bool unsupported; // the device cannot run it, so it has no times
    double ms[SETTING_ROUNDS];
} TimedSetting;

typedef struct {
    TimedSetting settings[MAX_SWEEP];
    size_t count;
    size_t usual;     // the default, whose answer the others have to give
    bool approximate; // they search in different ways, so a few neighbours may differ
} SettingComparison;

// STATUS_WRONG if an answer differs. Leaves the device with the tuning of any of the settings.
MUST_CHECK Status comparison_time(SettingComparison *comparison, Error *error);

double setting_median_ms(const TimedSetting *setting);

// The fastest of the settings that beat the default beyond noise, or else the default.
size_t comparison_winner(const SettingComparison *comparison);
