#include "harness/run/environment.h"

#include "base/files.h"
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

cJSON *environment_of_opencl(const ClDevice *opencl) {
    if (!opencl)
        return NULL;
    const ClDeviceInfo *info = cl_info(opencl);
    cJSON *environment = cJSON_CreateObject();
    cJSON_AddStringToObject(environment, "opencl_device", info->name);
    cJSON_AddStringToObject(environment, "opencl_platform", info->platform);
    cJSON_AddStringToObject(environment, "opencl_driver", info->driver);
    cJSON_AddBoolToObject(environment, "opencl_gpu", info->is_gpu);
    return environment;
}
