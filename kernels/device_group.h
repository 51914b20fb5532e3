// One job on several OpenCL devices. A Device that names several has a member for each, which is a
// Device of its own. Any other Device counts as its own only member, so one code serves both.
#pragma once

#include "kernels/device.h"

static inline size_t device_count(const Device *device) {
    return device->members ? device->member_count : 1;
}

static inline const Device *device_member(const Device *device, size_t member) {
    return device->members ? &device->members[member] : device;
}

// Where a member's share of `total` items starts. Shares follow the members' speeds, and may be
// empty. The share after the last starts at `total`.
size_t device_share_start(const Device *device, size_t member, size_t total);

typedef Status MemberJob(void *context, size_t member, Error *error);

// Runs the job for every member at once, each on its own thread, and waits for them all. Of several
// failures it reports the first member's, with the name of that device.
MUST_CHECK Status device_run_members(const Device *device, MemberJob *job, void *context,
                                     Error *error);

// The bytes that have crossed between the host and all members, both ways.
size_t device_crossed_bytes(const Device *device);
