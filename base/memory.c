#include "base/memory.h"

#include "base/cgroup.h"
#include "base/files.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#define HUGE_PAGE (2 * MIB)

static void *checked(void *memory, size_t count, size_t size, Error *error) {
    if (!memory)
        error_set(error, "out of memory: could not allocate %.0f MB",
                  (double)count * (double)size / MIB);
    return memory;
}

void *memory_zeroed(size_t count, size_t size, Error *error) {
    return checked(calloc(max_size(count, 1), size), count, size, error);
}

// Large arrays get huge pages, which save most TLB misses when a search reads them at random.
void *memory_aligned(size_t count, size_t size, Error *error) {
    if (count >= SIZE_MAX / 2 / size)
        return checked(NULL, count, size, error);
    const size_t alignment = count * size >= 2 * HUGE_PAGE ? HUGE_PAGE : CACHE_LINE;
    const size_t bytes = round_up(count * size + (count == 0), alignment);
    void *memory = aligned_alloc(alignment, bytes);
    if (memory && alignment == HUGE_PAGE)
        madvise(memory, bytes, MADV_HUGEPAGE);
    return checked(memory, count, size, error);
}

size_t memory_limit(void) {
    size_t limit = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    limit = min_size(limit, cgroup_memory_bytes(""));
    struct rlimit address_space;
    if (getrlimit(RLIMIT_AS, &address_space) == 0 && address_space.rlim_cur != RLIM_INFINITY)
        limit = min_size(limit, address_space.rlim_cur);
    return limit;
}

Status memory_check(size_t needed, size_t limit, Error *error) {
    if (needed <= limit)
        return STATUS_OK;
    return FAIL(error, STATUS_UNSUPPORTED,
                "it needs about %zu MB of memory, and this process may use %zu MB; use fewer "
                "points or a larger machine",
                needed / MIB, limit / MIB);
}

// getrusage() would also count what the parent held when it spawned this process.
size_t memory_peak(void) {
    char kibibytes[32];
    if (!file_find_line("/proc/self/status", "VmHWM:", kibibytes, sizeof kibibytes))
        return 0;
    return strtoull(kibibytes, NULL, 10) * KIB;
}
