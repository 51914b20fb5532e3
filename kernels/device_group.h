// One job on several OpenCL devices. A Device that names several has a member for each, which is a
// Device of its own. Any other Device counts as its own only member, so one code serves both.
#pragma once

#include "kernels/device.h"

// A copy whose `opencl` has been cleared stands for the CPU.
static inline size_t device_count(const Device *device) {
    return device->opencl && device->members ? device->member_count : 1;
}

static inline const Device *device_member(const Device *device, size_t member) {
    return device_count(device) > 1 ? &device->members[member] : device;
}

// Where a member's share of `total` items starts. Shares follow the members' speeds, and may be
// empty. The share after the last starts at `total`.
size_t device_share_start(const Device *device, size_t member, size_t total);

// Fills in each member's share of `total` items. Shares follow the speeds as far as they can
// without passing `most`. If the members cannot hold all the items together, the limits are
// ignored.
void device_shares_within(const Device *device, size_t total, const size_t *most, size_t *shares);

typedef Status MemberJob(void *context, size_t member, Error *error);

// Runs the job for every member at once, each on its own thread, and waits for them all. Of several
// failures it reports the first member's, with the name of that device.
MUST_CHECK Status device_run_members(const Device *device, MemberJob *job, void *context,
                                     Error *error);

// The bytes that have crossed between the host and all members, both ways.
size_t device_crossed_bytes(const Device *device);
