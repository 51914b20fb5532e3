#include "kernels/device_group.h"

#include "base/memory.h"

#include <omp.h>

#include <math.h>

static double speed_of(const Device *device, size_t member) {
    return cl_tuning(device_member(device, member)->opencl)->speed;
}

size_t device_share_start(const Device *device, size_t member, size_t total) {
    if (member == 0 || member >= device_count(device))
        return member == 0 ? 0 : total;
    double before = 0, all = 0;
    for (size_t i = 0; i < device->member_count; i++) {
        before += i < member ? speed_of(device, i) : 0;
        all += speed_of(device, i);
    }
    return (size_t)(before / all * (double)total);
}

// Members take their shares in the order in which they would fill up, so that what one cannot hold
// falls to those that have room.
void device_shares_within(const Device *device, size_t total, const size_t *most, size_t *shares) {
    const size_t count = device_count(device);
    size_t room = 0;
    for (size_t i = 0; i < count; i++)
        room += most[i];
    const bool fits = total <= room;
    bool served[CL_MOST_DEVICES] = {0};
    for (size_t turn = 0; turn < count; turn++) {
        size_t next = 0;
        double speeds = 0, soonest = INFINITY;
        for (size_t i = 0; i < count; i++) {
            const double filling = (double)most[i] / speed_of(device, i);
            speeds += served[i] ? 0 : speed_of(device, i);
            if (!served[i] && filling < soonest) {
                next = i;
                soonest = filling;
            }
        }
        const size_t fair = (size_t)ceil(speed_of(device, next) / speeds * (double)total);
        shares[next] = fits ? min_size(fair, most[next]) : fair;
        total -= shares[next];
        served[next] = true;
    }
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
    // A smaller team than usual would end the other threads, for the next loop to start again.
#pragma omp parallel for num_threads(max_size(count, (size_t)omp_get_max_threads()))               \
    schedule(static, 1)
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
