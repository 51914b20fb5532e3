#include "harness/run/environment.h"

#include "base/files.h"
#include "harness/model/settings.h"
#include "harness/support/names.h"
#include "kernels/device_group.h"
#include "version.h"

#include <string.h>
#include <sys/utsname.h>

#if defined(__clang__)
#define COMPILER "clang " __clang_version__
#else
#define COMPILER "gcc " __VERSION__
#endif

cJSON *environment_of_host(const Device *cpu) {
    struct utsname system = {0};
    uname(&system);
    char model[256];
    const bool named = file_find_line("/proc/cpuinfo", "model name", model, sizeof model);

    cJSON *environment = cJSON_CreateObject();
    cJSON_AddStringToObject(environment, "version", ANNGRID_VERSION);
    cJSON_AddStringToObject(environment, "commit", ANNGRID_COMMIT);
    cJSON_AddStringToObject(environment, "compiler", COMPILER);
    cJSON_AddStringToObject(environment, "cpu",
                            named ? model + strspn(model, "\t: ") : system.machine);
    cJSON_AddStringToObject(environment, "isa", isa_names[cpu->isa]);
    json_add_size(environment, "threads", cpu->threads);
    return environment;
}

static cJSON *describe_member(const Device *member) {
    const ClDeviceInfo *info = cl_info(member->opencl);
    ClTuning tuning = *cl_tuning(member->opencl);
    cJSON *description = cJSON_CreateObject();
    cJSON_AddStringToObject(description, "name", info->name);
    cJSON_AddStringToObject(description, "platform", info->platform);
    cJSON_AddStringToObject(description, "driver", info->driver);
    cJSON_AddBoolToObject(description, "gpu", info->is_gpu);
    cJSON_AddBoolToObject(description, "tuned", member->tuned);
    json_set(description, "tuning",
             settings_from_structs(OPTION_TARGETS({&cl_tuning_params, &tuning})));
    return description;
}

// Sets `field` to the members' different values of `name`. With `counted`, it reads "2 x A + B".
static void add_summary(cJSON *environment, const char *field, const cJSON *members,
                        const char *name, bool counted) {
    Names values = {0};
    size_t counts[CL_MOST_DEVICES] = {0};
    for (const cJSON *member = json_first(members); member; member = member->next)
        counts[names_number(&values, json_text(member, name))]++;
    Text summary = {0};
    for (size_t i = 0; i < values.count; i++)
        text_add(&summary, "%s%s%s", i > 0 ? " + " : "",
                 counted && counts[i] > 1 ? phrase("%zu x ", counts[i]).text : "", values.names[i]);
    cJSON_AddStringToObject(environment, field, summary.bytes);
    free(summary.bytes);
    names_destroy(&values);
}

cJSON *environment_of_opencl(const Device *device) {
    cJSON *environment = cJSON_CreateObject();
    if (!device->opencl)
        return environment;
    cJSON *members = cJSON_CreateArray();
    bool all_gpus = true, any_tuned = false;
    for (size_t i = 0; i < device_count(device); i++) {
        const Device *member = device_member(device, i);
        cJSON_AddItemToArray(members, describe_member(member));
        all_gpus &= cl_info(member->opencl)->is_gpu;
        any_tuned |= member->tuned;
    }
    add_summary(environment, "opencl_device", members, "name", true);
    add_summary(environment, "opencl_platform", members, "platform", false);
    add_summary(environment, "opencl_driver", members, "driver", false);
    cJSON_AddBoolToObject(environment, "opencl_gpu", all_gpus);
    cJSON_AddStringToObject(environment, "opencl_tuning",
                            device->tuned ? "measured"
                            : any_tuned   ? "partly measured"
                                          : "default");
    json_set(environment, "opencl_members", members);
    return environment;
}

void environment_choose_scan(const cJSON *environment, size_t dim, DeviceParams *params) {
    const cJSON *first = json_first(json_get(environment, "opencl_members"));
    cl_choose_scan(json_is_true(first, "gpu"),
                   json_size(json_get(first, "tuning"), "clblast_least_dim"), dim, &params->kernel,
                   &params->shape);
}
