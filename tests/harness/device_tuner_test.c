// The choice among timed settings, and the files that keep it. No kernel is compiled.
#include "base/archive.h"
#include "base/temporary.h"
#include "harness/device_tuner/timed_setting.h"
#include "harness/run/environment.h"
#include "kernels/device_group.h"
#include "kernels/tuning_cache.h"
#include "library/anngrid.h"
#include "tests/support/unit.h"

#include <string.h>

static Device open_with(const char *name, const char *folder) {
    Device device;
    assert_ok(device_open(&(DeviceParams){.device = name}, &(HostParams){.tuning_cache = folder},
                          &device, &failure));
    return device;
}

static Path new_folder(void) {
    Path folder;
    assert_ok(temporary_folder_create(getenv("TMPDIR"), "tunings", &folder, &failure));
    return folder;
}

// The default takes 10 ms in every round. The others take 20 ms in their first `slow_rounds`.
static size_t winner_of(double second_ms, double third_ms, size_t slow_rounds) {
    SettingComparison comparison = {.count = 3};
    for (size_t round = 0; round < SETTING_ROUNDS; round++) {
        comparison.settings[0].ms[round] = 10;
        comparison.settings[1].ms[round] = round < slow_rounds ? 20 : second_ms;
        comparison.settings[2].ms[round] = round < slow_rounds ? 20 : third_ms;
    }
    return comparison_winner(&comparison);
}

TEST(the_default_stays_unless_another_setting_wins_beyond_noise) {
    assert_int_equal(winner_of(9.9, 11, 0), 0);
    assert_int_equal(winner_of(9, 11, 0), 1);
    assert_int_equal(winner_of(9, 8, 1), 2);
    assert_int_equal(winner_of(5, 5, 2), 0);
}

// Its answer has one wrong value at a group of 128, and none at all at 32. It refuses 256.
static Status run_faulty(TuningWorkload *workload, Error *error) {
    const size_t group = cl_tuning(workload->device.opencl)->group;
    if (group == 256)
        return FAIL(error, STATUS_UNSUPPORTED, "too large");
    for (size_t i = 0; i < workload->answer_width && group != 32; i++)
        workload->answer[i] = (int32_t)i + (group == 128 && i == 7);
    return STATUS_OK;
}

TEST(a_setting_with_another_answer_fails_and_one_that_cannot_run_loses) {
    int32_t answer[20];
    TuningWorkload workload = {&(TuningWorkloadType){.run = run_faulty}, open_with("opencl:0", ""),
                               .answer = answer, .answer_rows = 1,
                               .answer_width = COUNT_OF(answer)};
    SettingComparison comparison = {{{.tuning.group = 64, .workload = &workload},
                                     {{"other"}, .tuning.group = 256, .workload = &workload}},
                                    .count = 2};
    assert_ok(comparison_time(&comparison, &failure));
    assert_true(comparison.settings[1].unsupported);
    assert_int_equal(comparison_winner(&comparison), 0);
    comparison.settings[1].tuning.group = 128;
    assert_fails(comparison_time(&comparison, &failure), STATUS_WRONG,
                 "other gives another answer");
    comparison.approximate = true;
    assert_ok(comparison_time(&comparison, &failure));
    comparison.settings[1].tuning.group = 32;
    assert_fails(comparison_time(&comparison, &failure), STATUS_WRONG, "another answer");
    device_close(&workload.device);
}

static const ClTuning measured = {.group = 256,
                                  .scan_tile = 16,
                                  .beam_group = 32,
                                  .clblast_least_dim = 512,
                                  .launch_work = (size_t)1 << 40,
                                  .staged_writes = WRITES_STAGED,
                                  .speed = 0.5};

static void save(const char *folder, const Device *device, ClTuning tuning) {
    assert_ok(tuning_cache_write(&(TuningKey){folder, .info = cl_info(device->opencl)}, &tuning,
                                 &failure));
}

static ScanKernel recorded_kernel(const Device *device, size_t dim) {
    cJSON *environment = environment_of_opencl(device);
    DeviceParams params = {0};
    environment_choose_scan(environment, dim, &params);
    cJSON_Delete(environment);
    return params.kernel;
}

static void assert_record(const Device *device, const char *expected) {
    cJSON *environment = environment_of_opencl(device);
    assert_string_equal(json_text(environment, "opencl_tuning"), expected);
    assert_int_equal(cJSON_GetArraySize(json_get(environment, "opencl_members")), 2);
    for (size_t i = 0; i < 2; i++)
        assert_non_null(strstr(json_text(environment, "opencl_device"),
                               cl_info(device_member(device, i)->opencl)->name));
    cJSON_Delete(environment);
}

TEST(shares_follow_measured_speeds_only_if_all_members_have_one) {
    const Path folder = new_folder();
    Device untuned = open_with("opencl:0,1", folder.text);
    assert_record(&untuned, "default");

    save(folder.text, device_member(&untuned, 0), measured);
    Device mixed = open_with("opencl:0,1", folder.text);
    assert_record(&mixed, "partly measured");
    assert_int_equal(cl_tuning(mixed.members[0].opencl)->group, measured.group);
    assert_int_equal(device_share_start(&mixed, 1, 1000), device_share_start(&untuned, 1, 1000));

    ClTuning faster = measured;
    faster.speed = 3 * measured.speed;
    save(folder.text, device_member(&untuned, 1), faster);
    Device tuned = open_with("opencl:0,1", folder.text);
    assert_record(&tuned, "measured");
    assert_int_equal(recorded_kernel(&tuned, measured.clblast_least_dim), SCAN_KERNEL_CLBLAST);
    assert_int_equal(recorded_kernel(&untuned, measured.clblast_least_dim), SCAN_KERNEL_FUSED);
    assert_int_equal(device_share_start(&tuned, 1, 1000), 250);
    for (size_t i = 0; i < cl_tuning_params.count; i++)
        assert_true(param_number(&cl_tuning_params.params[i], cl_tuning(tuned.opencl)) ==
                    param_number(&cl_tuning_params.params[i], &measured));
    device_close(&untuned);
    device_close(&mixed);
    device_close(&tuned);
    folder_remove(folder.text);
}

static void assert_library_refuses(const char *folder, const char *reason) {
    char *option = formatted("tuning_cache=%s", folder);
    anngrid_index *index = NULL;
    assert_int_equal(anngrid_index_build("exhaustive", (anngrid_vectors){(float[]){1}, 1, 1},
                                         (const char *const[]){"device=opencl:0", option, NULL},
                                         &index),
                     ANNGRID_BAD_INPUT);
    assert_non_null(strstr(anngrid_error(), reason));
    free(option);
}

TEST(the_library_refuses_a_file_that_is_foreign_or_unsound) {
    const Path folder = new_folder();
    Device device = open_with("opencl:0", "");
    ClDeviceInfo other = *cl_info(device.opencl);
    other.driver[0]++;
    const TuningKey own = {folder.text, .info = cl_info(device.opencl)},
                    foreign = {folder.text, .info = &other};
    assert_ok(tuning_cache_write(&foreign, &measured, &failure));
    bool found = true;
    assert_ok(tuning_cache_read(&own, &(ClTuning){0}, &found, &failure));
    assert_false(found);
    assert_int_equal(rename(tuning_cache_path(&foreign).text, tuning_cache_path(&own).text), 0);
    assert_library_refuses(folder.text, "another device");

    ClTuning unsound = measured;
    unsound.scan_tile = 48;
    save(folder.text, &device, unsound);
    assert_library_refuses(folder.text, "no scan_tile of 48");
    unsound.speed = 0;
    save(folder.text, &device, unsound);
    assert_library_refuses(folder.text, "speed takes a number");
    assert_ok(file_write(tuning_cache_path(&own).text, "group=64\n", 9, &failure));
    assert_library_refuses(folder.text, "not an anngrid tuning file");
    device_close(&device);
    folder_remove(folder.text);
}

int main(void) {
    setenv("POCL_DEVICES", "pthread basic", true); // two devices of different kinds
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_default_stays_unless_another_setting_wins_beyond_noise),
        cmocka_unit_test(a_setting_with_another_answer_fails_and_one_that_cannot_run_loses),
        cmocka_unit_test(shares_follow_measured_speeds_only_if_all_members_have_one),
        cmocka_unit_test(the_library_refuses_a_file_that_is_foreign_or_unsound),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
