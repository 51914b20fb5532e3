#include "base/cgroup.h"

#include "base/files.h"
#include "base/memory.h"

#include <ctype.h>
#include <string.h>

// Reads the limit of the group in `folder`.
typedef size_t Limit(const char *folder);

// Reads word number `place` of a file's first line. "max", -1 and a missing file all mean no limit.
static size_t read_number(const char *folder, const char *file, size_t place) {
    char line[64];
    if (!file_find_line(path_join(folder, file).text, "", line, sizeof line))
        return SIZE_MAX;
    const char *word = line;
    for (; place > 0 && strchr(word, ' '); place--)
        word = strchr(word, ' ') + 1;
    return isdigit((unsigned char)*word) ? strtoull(word, NULL, 10) : SIZE_MAX;
}

static size_t memory_in(const char *folder) {
    return min_size(read_number(folder, "memory.max", 0),
                    read_number(folder, "memory.limit_in_bytes", 0));
}

static size_t cpus_in(const char *folder) {
    const size_t quota =
        min_size(read_number(folder, "cpu.max", 0), read_number(folder, "cpu.cfs_quota_us", 0));
    if (quota == SIZE_MAX)
        return SIZE_MAX;
    const size_t period =
        min_size(read_number(folder, "cpu.max", 1), read_number(folder, "cpu.cfs_period_us", 0));
    return divide_up(quota, period);
}

// The lowest limit on the path from a hierarchy's mount point down to this process's group.
// `marker` finds the hierarchy's line in /proc/self/cgroup, which ends in that path. In a container
// the mount point may itself be our group, so it is read too.
static size_t lowest(const char *root, const char *marker, const char *mount, Limit *limit_in) {
    char line[PATH_MAX], folder[PATH_MAX];
    if (!file_find_line(path_join(root, "proc/self/cgroup").text, marker, line, sizeof line))
        return SIZE_MAX;
    const char *group = line + strcspn(line, "/");
    size_t limit = SIZE_MAX;
    for (size_t end = 0; end <= strlen(group); end++) {
        if (group[end] != '/' && group[end] != '\0')
            continue;
        snprintf(folder, sizeof folder, "%s/sys/fs/cgroup%s%.*s", root, mount, (int)end, group);
        limit = min_size(limit, limit_in(folder));
    }
    return limit;
}

size_t cgroup_memory_bytes(const char *root) {
    return min_size(lowest(root, "0::", "", memory_in),
                    lowest(root, ":memory:", "/memory", memory_in));
}

// Version 1 often mounts cpu together with cpuacct, in either order.
size_t cgroup_cpus(const char *root) {
    return min_size(
        lowest(root, "0::", "", cpus_in),
        min_size(lowest(root, "cpu:", "/cpu", cpus_in), lowest(root, ":cpu,", "/cpu", cpus_in)));
}
