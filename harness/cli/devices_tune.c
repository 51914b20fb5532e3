// `anngrid devices --tune`.
#include "harness/cli/devices.h"

#include "harness/device_tuner/device_tuner.h"
#include "harness/run/user_cache.h"
#include "harness/support/console.h"
#include "kernels/tuning_cache.h"

static Status tune_and_save(const DevicesRequest *request, int number, const TuningKey *key,
                            double budget_s, Error *error) {
    console_note("Tuning opencl:%d", number);
    HostParams untuned = request->host;
    untuned.tuning_cache = "";
    Device device = {0};
    ClTuning tuning;
    Sheet sheet = {0};
    Status status = devices_open_number(request, &untuned, number, &device, error);
    if (status == STATUS_OK)
        status = device_tune(&device, budget_s, &tuning, &sheet, error);
    device_close(&device);
    if (status == STATUS_OK)
        status = tuning_cache_write(key, &tuning, error);

    Text out = {0};
    text_add(&out, "opencl:%d, ", number);
    text_add_printable(&out, key->info->name);
    text_add(&out, "\n\n");
    sheet_finish(&sheet, false, &out);
    if (status == STATUS_OK)
        text_add(&out, "\nSaved in %s\n", tuning_cache_path(key).text);
    text_add(&out, "\n");
    text_print(&out);
    return status;
}

// Devices of one kind share a file, so only the first of them is measured.
Status devices_tune(const DevicesRequest *request, double budget_s, Error *error) {
    const Path usual = user_cache_folder();
    const char *folder = request->host.tuning_cache ? request->host.tuning_cache : usual.text;
    TRY(folder_create(folder, error));
    Names files = {0};
    Status verdict = STATUS_OK;
    for (size_t i = 0; i < request->chosen.count; i++) {
        const int number = request->chosen.numbers[i];
        const TuningKey key = {folder, &request->infos[number], request->params.shape};
        if (names_add(&files, tuning_cache_path(&key).text) &&
            tune_and_save(request, number, &key, budget_s, error) != STATUS_OK) {
            console_warn("opencl:%d: %s", number, error->message);
            verdict = STATUS_FAILED;
        }
    }
    names_destroy(&files);
    return verdict == STATUS_OK ? STATUS_OK : FAIL(error, verdict, "a device could not be tuned");
}
