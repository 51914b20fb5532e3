#include "harness/model/suite.h"

#include "base/suggestion.h"

#include <omp.h>
#include <string.h>

Metric dataset_metric(const Dataset *dataset) {
    return (Metric)name_index(metric_names, json_text(dataset->settings, "metric"));
}

bool task_is_on_opencl(const Task *task) {
    return strncmp(json_text(task->settings, "device"), "opencl", strlen("opencl")) == 0;
}

Status suite_find(const char *name, const Suite **suite, Error *error) {
    Suggestion suggestion = {.given = name};
    for (size_t i = 0; suites[i]; i++) {
        *suite = suites[i];
        if (suggestion_offer(&suggestion, suites[i]->name))
            return STATUS_OK;
    }
    return suggestion_explain(&suggestion, "suite", error);
}

Status kind_find(bool (*kind_at)(size_t, Kind *), const char *name, const char *what, Kind *kind,
                 Error *error) {
    Suggestion suggestion = {.given = name ? name : ""};
    for (size_t i = 0; kind_at(i, kind); i++)
        if (kind->name ? suggestion_offer(&suggestion, kind->name) : !name)
            return STATUS_OK;
    return suggestion_explain(&suggestion, what, error);
}

ScanSetup task_scan_setup(const Task *task, const Dataset *dataset, bool opencl_in_host_memory) {
    DeviceParams device;
    settings_fill(task->settings, &device_params, &device);
    ScanSetup setup = scan_setup(&device, opencl_in_host_memory || task_is_on_opencl(task),
                                 !opencl_in_host_memory, (size_t)omp_get_max_threads(),
                                 dataset->shape.dim, dataset_metric(dataset));
    setup.devices = max_size(task->devices, 1);
    return setup;
}
