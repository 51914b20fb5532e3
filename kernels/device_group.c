#include "kernels/device_group.h"

#include "base/memory.h"

#include <omp.h>

size_t device_share_start(const Device *device, size_t member, size_t total) {
    if (member == 0 || member >= device_count(device))
        return member == 0 ? 0 : total;
    double before = 0, all = 0;
    for (size_t i = 0; i < device->member_count; i++) {
        const double speed = cl_tuning(device->members[i].opencl)->speed;
        before += i < member ? speed : 0;
        all += speed;
    }
    return (size_t)(before / all * (double)total);
}

typedef struct {
    Status status;
    Error error;
} MemberResult;

// The threads are OpenMP's, which outlive the call: a job may be as short as one level of a BFS.
Status device_run_members(const Device *device, MemberJob *job, void *context, Error *error) {
    const size_t count = device_count(device);
    if (count == 1)
        return job(context, 0, error);
    MemberResult *results = NULL;
    TRY(ALLOCATE(results, count, error));
#pragma omp parallel for num_threads(count) schedule(static, 1)
    for (size_t member = 0; member < count; member++)
        results[member].status = job(context, member, &results[member].error);
    Status status = STATUS_OK;
    for (size_t member = 0; member < count && status == STATUS_OK; member++) {
        status = results[member].status;
        if (status != STATUS_OK)
            error_set(error, "device %zu of %zu, %s: %s", member + 1, count,
                      cl_info(device->members[member].opencl)->name, results[member].error.message);
    }
    free(results);
    return status;
}

size_t device_crossed_bytes(const Device *device) {
    size_t bytes = 0;
    for (size_t i = 0; device->opencl && i < device_count(device); i++) {
        const ClTraffic traffic = cl_traffic(device_member(device, i)->opencl);
        bytes += traffic.uploaded_bytes + traffic.downloaded_bytes;
    }
    return bytes;
}
