// The limits that a container or a batch scheduler sets on this process, in cgroups of version 1 or
// 2. Each is the lowest of the process's group and its ancestors, or SIZE_MAX if there is none.
#pragma once

#include <stddef.h>

// `root` is put in front of the paths /proc and /sys, for tests. Pass "" for the real ones.
size_t cgroup_memory_bytes(const char *root);

// The CPU quota, rounded up to whole CPUs.
size_t cgroup_cpus(const char *root);
