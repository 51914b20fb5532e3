// Follows the sizes of the batches in cpu/points.c and opencl/batch.c. tests/cli/test_memory.py
// compares the result with what is measured.
#include "kernels/scan_memory.h"

#include "base/memory.h"
#include "kernels/batch_sizes.h"
#include "kernels/cpu/shortlist.h"
#include "kernels/cpu/top_k.h"
#include "kernels/device_group.h"
#include "kernels/opencl/space.h"

#define MOST_KEPT_BYTES (64 * MIB)

enum { BLOCK_ROWS = 64, TASKS_PER_THREAD = 4 };

ScanSetup scan_setup(const DeviceParams *params, bool opencl, bool gpu, size_t threads, size_t dim,
                     Metric metric) {
    const double cap = params->device_memory_mb * MIB;
    const size_t room = cap > 0 ? (size_t)cap : SIZE_MAX;
    return (ScanSetup){dim,
                       threads,
                       metric,
                       opencl,
                       opencl && !gpu ? room : 0,
                       params->kernel == SCAN_KERNEL_CLBLAST,
                       .devices = 1};
}

ScanSetup scan_setup_on(const Device *device, size_t dim, Metric metric) {
    ScanSetup setup =
        scan_setup(&device->params, device->opencl != NULL,
                   device->opencl && cl_info(device->opencl)->is_gpu, device->threads, dim, metric);
    setup.devices = device_count(device);
    return setup;
}

size_t with_allocator_slack(size_t bytes) {
    return bytes + bytes / 50 + min_size(bytes / 8, MOST_KEPT_BYTES);
}

size_t device_buffer_memory(const ScanSetup *setup, size_t bytes) {
    return min_size(bytes, setup->host_room);
}

// With its bias, its id, and under cosine or ip a scale in four floats.
size_t device_row_bytes(const ScanSetup *setup, ElementType element) {
    return setup->dim * element_bytes(element) +
           (2 + (setup->metric == METRIC_EUCLIDEAN ? 0 : 4)) * sizeof(float);
}

// A query is held centred and quantised, but in a scan of lists only while its list is scanned.
static size_t cpu_scan_memory(const ScanSetup *setup, size_t queries, size_t k, size_t lists) {
    const size_t row = setup->dim * sizeof(float), quantised = setup->dim * sizeof(int16_t);
    const size_t shortlist =
        2 * lists * sizeof(int32_t) + shortlist_capacity(k) * (sizeof(float) + sizeof(uint32_t));
    const size_t listed = shortlist + k * sizeof(Candidate); // few queries touch these
    const size_t room = min_size(CPU_BATCH_BYTES, ALL_CPU_BATCHES_BYTES / setup->threads);
    const size_t flat = clamp_size(FLAT_LISTED_BYTES / listed, LEAST_FLAT_BATCH, MOST_FLAT_BATCH);
    const size_t most = min_size(divide_up(room, row + listed), lists ? SIZE_MAX : flat);
    const size_t batch = even_part(divide_up(queries, setup->threads), most);
    const size_t query = CACHE_LINE + (2 * shortlist + listed) / 3 + quantised + (lists ? 0 : row);
    const size_t block = max_size(MIB / 2, BLOCK_ROWS * (row + quantised));
    return min_size(setup->threads, queries) * (batch * query + block) +
           (lists ? 2 * queries * sizeof(int32_t) : 0);
}

// In the CPU shape a query is held as it came and centred, with a heap for each list of a pass and
// one for them all. The GPU shape takes less for each query, and DRIVER_BYTES covers its minima.
static size_t opencl_scan_memory(const ScanSetup *setup, size_t queries, size_t k, size_t lists) {
    const size_t heaps =
        lists ? clamp_size(lists - 1, 1, MOST_PASS_LISTS)
              : divide_up(TASKS_PER_THREAD * setup->threads, divide_up(queries, CL_CPU_TASK_PAIRS));
    const size_t heap = (k + 1) * sizeof(uint64_t);
    const size_t query =
        device_row_bytes(setup, ELEMENT_FLOAT32) + setup->dim * sizeof(float) + (1 + heaps) * heap;
    const size_t batch = even_part(
        queries, min_size(CL_BATCH_BYTES / query, divide_up(CL_HEAPS_BYTES, heaps * heap)));
    const size_t products = setup->clblast && !lists ? 2 * CL_PRODUCTS_BYTES : 0;
    const size_t on_host = batch * (heap + 2 * heaps * sizeof(int32_t));
    return min_size(batch * query + products, setup->host_room / 2) + on_host;
}

size_t scan_memory(const ScanSetup *setup, size_t queries, size_t k, size_t lists) {
    if (queries == 0)
        return 0;
    return (setup->opencl ? opencl_scan_memory : cpu_scan_memory)(setup, queries, k, lists);
}
