// Sizes launches by measured time. A desktop driver resets the device after 2 s in one launch, and
// short launches leave a large GPU idle between them. So each kernel starts from a cautious amount
// of work, its launches of about that size are timed, and the amount follows what they took.
#include "kernels/opencl/internal.h"

#include <math.h>
#include <string.h>

#define LAUNCH_MS 100.0

// A launch that is far smaller than it may be says little, and is spared the timing. One that has
// raised the amount is still timed when it comes again, since its data may be harder then.
enum { MOST_GROWTH = 16, TIMED_SHARE = 2 * MOST_GROWTH };

// Waits for the launch that is being timed, and learns from it. A failure shows in the next call.
static void learn(LaunchSize *size) {
    if (!size->timed)
        return;
    cl_ulong start = 0, end = 0;
    clWaitForEvents(1, &size->timed);
    clGetEventProfilingInfo(size->timed, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL);
    clGetEventProfilingInfo(size->timed, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL);
    clReleaseEvent(size->timed);
    size->timed = NULL;
    if (end <= start)
        return;
    const double factor = fmin(MOST_GROWTH, LAUNCH_MS * 1e6 / (double)(end - start));
    const size_t work = (size_t)(factor * (double)size->timed_work);
    size->work = factor < 1 ? work : max_size(work, size->work);
}

// Whether the amount is what limits a launch of this work.
static bool is_full_size(const LaunchSize *size, size_t work) {
    return work >= size->work / 2;
}

static bool has_ended(cl_event launch) {
    cl_int state = CL_COMPLETE;
    clGetEventInfo(launch, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
    return state <= CL_COMPLETE; // a failure is negative
}

// Returns NULL if the table is full, and that kernel then keeps to the first amount.
static LaunchSize *find_size(ClDevice *device, const char *kernel) {
    for (LaunchSize *size = device->sizes; size < device->sizes + COUNT_OF(device->sizes); size++) {
        if (!size->kernel)
            *size = (LaunchSize){.kernel = kernel, .work = device->tuning.launch_work};
        if (strcmp(size->kernel, kernel) == 0) {
            // Waiting for a smaller launch would keep the two streams from overlapping.
            if (size->timed && (is_full_size(size, size->timed_work) || has_ended(size->timed)))
                learn(size);
            return size;
        }
    }
    return NULL;
}

size_t cl_launch_work(ClDevice *device, const char *kernel) {
    const LaunchSize *size = find_size(device, kernel);
    return size ? size->work : device->tuning.launch_work;
}

size_t cl_launch_step(ClDevice *device, const char *kernel, size_t item_work, size_t group_items) {
    const size_t every_unit = device->info.compute_units * group_items;
    const size_t items = cl_launch_work(device, kernel) / max_size(item_work, 1);
    return max_size(1, items / every_unit) * every_unit;
}

cl_event *cl_launch_timer(ClDevice *device, const ClLaunch *launch) {
    LaunchSize *size = launch->work > 0 ? find_size(device, launch->kernel) : NULL;
    if (size && is_full_size(size, launch->work))
        learn(size);
    if (!size || size->timed || launch->work < size->work / TIMED_SHARE)
        return NULL;
    size->timed_work = launch->work;
    return &size->timed;
}

void cl_forget_launch_sizes(ClDevice *device) {
    for (LaunchSize *size = device->sizes; size < device->sizes + COUNT_OF(device->sizes); size++) {
        learn(size);
        *size = (LaunchSize){0};
    }
}
