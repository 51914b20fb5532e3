// Linked with --wrap into a build of the program, for the tests that would otherwise need the right
// to mount a file system. MOCK_ROOT is a folder that stands for / when the CPU quota is read.
// MOCK_DISK is a folder in which the disk is full once a file holds DISK_BYTES.
#include "base/cgroup.h"
#include "base/memory.h"

#include <errno.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { DISK_BYTES = 16000 };

static bool is_on_mock_disk(int descriptor) {
    const char *folder = getenv("MOCK_DISK");
    char path[64], target[PATH_MAX] = "";
    snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    return folder && readlink(path, target, sizeof target - 1) > 0 &&
           strncmp(target, folder, strlen(folder)) == 0;
}

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names.
__typeof__(cgroup_cpus) __real_cgroup_cpus;
__typeof__(write) __real_write;

size_t __wrap_cgroup_cpus(const char *root) {
    const char *mock = getenv("MOCK_ROOT");
    return __real_cgroup_cpus(mock ? mock : root);
}

// As on a real disk, the write that fills it is cut short, and the next one fails.
ssize_t __wrap_write(int descriptor, const void *bytes, size_t size) {
    struct stat file;
    if (!is_on_mock_disk(descriptor) || fstat(descriptor, &file) != 0)
        return __real_write(descriptor, bytes, size);
    if (file.st_size < DISK_BYTES)
        return __real_write(descriptor, bytes, min_size(size, (size_t)(DISK_BYTES - file.st_size)));
    errno = ENOSPC;
    return -1;
}
// NOLINTEND(bugprone-reserved-identifier)
