// The worker process: one build and its cells. protocol.h has the conversation.
#include "harness/run/protocol.h"

#include "base/clock.h"
#include "base/files.h"
#include "base/memory.h"
#include "harness/config/config.h"
#include "harness/run/environment.h"
#include "harness/run/measure.h"

#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <math.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

enum { LONG_BUILD_MS = 300, LARGE_BLOCK_BYTES = 4 * MIB, GLIBC_LARGE_BLOCK_BYTES = 32 * MIB };

typedef struct {
    FILE *replies;
    const Suite *suite;
    Task build;
    Effort effort;
    Device device;
    void *data, *state;
    size_t data_bytes;
    Timing build_timing;
    double build_compile_ms;
    bool long_build;
} Job;

// Sends the status with the members of `details`, which it takes over.
static Status reply(const Job *job, Status status, const Error *error, cJSON *details) {
    cJSON *message = message_create(status, error);
    json_merge(message, details);
    char *line = cJSON_PrintUnformatted(message);
    fprintf(job->replies, "%s\n", line);
    fflush(job->replies);
    free(line);
    cJSON_Delete(message);
    cJSON_Delete(details);
    return status;
}

// glibc keeps more of its heap once it has freed a large block, as any real program soon has. Until
// then the mere layout of the heap decides whether each repeat faults its pages in again, which
// moves a short time by up to a fifth.
static void warm_up_allocator(void) {
    void *volatile block = malloc(MIB);
    free(block);
}

// Blocks that one build frees stay in glibc's heap, where the next build leaves gaps between them:
// up to a fifth on the peak, which a user's single build does not have. So large blocks are mapped
// and returned, unless the build is so short that their page faults would show in its time.
static Status reset_build(void *context, Error *error) {
    const Job *job = context;
    if (job->suite->before_build)
        TRY(job->suite->before_build(job->state, error));
    if (job->long_build) {
        mallopt(M_MMAP_THRESHOLD, LARGE_BLOCK_BYTES);
        malloc_trim(0);
    }
    return STATUS_OK;
}

// Searches reuse their scratch, under the limits that glibc itself would have grown to.
static void end_builds(const Job *job) {
    if (!job->long_build)
        return;
    malloc_trim(0);
    mallopt(M_MMAP_THRESHOLD, GLIBC_LARGE_BLOCK_BYTES);
    mallopt(M_TRIM_THRESHOLD, 2 * GLIBC_LARGE_BLOCK_BYTES);
}

static Status build_once(void *context, Error *error) {
    Job *job = context;
    const double start = clock_ms();
    const Status status = job->suite->build(job->state, error);
    job->long_build |= clock_ms() - start > LONG_BUILD_MS;
    return status;
}

static Status build(Job *job, const cJSON *request, Error *error) {
    TRY(suite_find(json_text(request, "suite"), &job->suite, error));
    TRY(kind_find(job->suite->method_at, json_text(request, "type"), "type", &job->build.method,
                  error));
    const size_t bytes = (size_t)lseek(PROCESS_SHARED_DESCRIPTOR, 0, SEEK_END);
    void *data =
        mmap(NULL, bytes, PROT_READ, MAP_SHARED | MAP_POPULATE, PROCESS_SHARED_DESCRIPTOR, 0);
    if (data == MAP_FAILED)
        return FAIL(error, STATUS_FAILED, "cannot map the dataset: %s", strerror(errno));
    job->data = data;
    job->data_bytes = bytes;
    TRY(job->suite->open(data, &job->device, &job->build, &job->state, error));
    TRY(measure(&(Measured){build_once, reset_build, job}, &job->device, job->effort,
                &job->build_timing, error));
    end_builds(job);
    job->build_compile_ms = device_compile_ms(&job->device);
    return STATUS_OK;
}

// NULL at the end of the input.
static cJSON *next_request(void) {
    char *line = NULL;
    cJSON *request = getline(&line, &(size_t){0}, stdin) > 0 ? cJSON_Parse(line) : NULL;
    free(line);
    return request;
}

static Status run_cell(const Job *job, const cJSON *request, cJSON *result, Error *error) {
    const cJSON *part = json_get(request, "part");
    const Task cell = {
        job->build.method,
        json_get(request, "settings"),
        job->build.run,
        {json_size(part, "first"), json_size(part, "count"), json_size(part, "padded")}};
    const double compiled_before = device_compile_ms(&job->device);
    Timing timing = {0};
    Status status;
    TRY_OR_DONE(job->suite->prepare(job->state, &cell, error));
    TRY_OR_DONE(measure(&(Measured){job->suite->answer, job->suite->before_answer, job->state},
                        &job->device, job->effort, &timing, error));
    status = job->suite->score(job->state, &job->build_timing, &timing, result, error);
    cJSON *metrics = json_get(result, "metrics");
    if (metrics) {
        cJSON_AddNumberToObject(metrics, "compile_ms",
                                job->build_compile_ms + device_compile_ms(&job->device) -
                                    compiled_before);
        cJSON_AddNumberToObject(metrics, "peak_rss_mb",
                                is_external(&cell.method) ? NAN : (double)memory_peak() / MIB);
    }
done:
    free(timing.samples);
    return status;
}

static void run_job(Job *job, const cJSON *request) {
    Error error;
    Status status =
        device_open_from(job->build.settings, json_get(request, "run"), &job->device, &error);
    if (reply(job, status, &error,
              status == STATUS_OK ? environment_of_opencl(job->device.opencl) : NULL) !=
            STATUS_OK ||
        !json_get(request, "type"))
        return;
    if (reply(job, build(job, request, &error), &error, NULL) != STATUS_OK)
        return;
    // After a failure the device may be lost, so the other cells are left to a fresh worker.
    for (cJSON *cell; status != STATUS_FAILED && (cell = next_request()); cJSON_Delete(cell)) {
        cJSON *result = cJSON_CreateObject();
        status = reply(job, run_cell(job, cell, result, &error), &error, result);
    }
}

int worker_main(void) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    warm_up_allocator();
    // Drivers print to standard output, so replies get a descriptor of their own.
    Job job = {.replies = fdopen(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0), "w")};
    fcntl(PROCESS_SHARED_DESCRIPTOR, F_SETFD, FD_CLOEXEC); // an external program must not get it
    dup2(STDERR_FILENO, STDOUT_FILENO);

    cJSON *request = next_request();
    RunParams *run = settings_to_struct(json_get(request, "run"), &run_params);
    job.build = (Task){.settings = json_get(request, "settings"), .run = run};
    const bool hurried = cJSON_IsTrue(json_get(request, "hurried"));
    job.effort = (Effort){hurried ? 1 : run->repeats, hurried};
    if (job.replies && job.build.settings)
        run_job(&job, request);

    if (job.data) {
        job.suite->close(job.state);
        munmap(job.data, job.data_bytes);
    }
    device_close(&job.device);
    free(job.build_timing.samples);
    free(run);
    cJSON_Delete(request);
    return job.replies && fclose(job.replies) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
