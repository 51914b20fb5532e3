// The worker process: one build and its cells. protocol.h has the conversation.
#include "harness/run/protocol.h"

#include "base/memory.h"
#include "harness/config/config.h"
#include "harness/run/environment.h"
#include "harness/run/measure.h"
#include "harness/run/user_cache.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

typedef struct {
    FILE *replies;
    const Suite *suite;
    Task build;
    Sampling sampling;
    Device device;
    void *data;
    size_t data_bytes;
    Trial trial;
    double build_compile_ms;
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

static Status start_trial(Job *job, Error *error) {
    const TrialType *type = job->suite->trial;
    Trial *trial = &job->trial;
    *trial = (Trial){.method = job->build.method.method,
                     .suite = job->suite->name,
                     .task = &job->build,
                     .device = &job->device,
                     .threads = job->device.threads,
                     .data = job->data,
                     .state = must_allocate(1, type->state_size),
                     .reply = cJSON_CreateObject(),
                     .environment = environment_of_opencl(&job->device)};
    TRY(type->plan_build(trial, error));
    return trial->method->open ? trial->method->open(trial, error) : STATUS_OK;
}

static void end_trial(const Suite *suite, Trial *trial) {
    if (trial->method->close)
        trial->method->close(trial);
    suite->trial->release(trial->state);
    free(trial->state);
    operations_destroy(&trial->build);
    operations_destroy(&trial->cell);
    cJSON_Delete(trial->greeting);
    cJSON_Delete(trial->reply);
    cJSON_Delete(trial->environment);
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
    TRY(start_trial(job, error));
    Sampling sampling = job->sampling;
    sampling.trims_heap = true;
    TRY(measure(&job->trial, &job->trial.build, sampling, error));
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

static Status run_cell(Job *job, const cJSON *request, cJSON *result, Error *error) {
    const cJSON *part = json_get(request, "part");
    const Task cell = {
        job->build.method, json_get(request, "settings"), job->build.run,
        .part = {json_size(part, "first"), json_size(part, "count"), json_size(part, "padded")}};
    const double compiled_before = device_compile_ms(&job->device);
    Trial *trial = &job->trial;
    operations_destroy(&trial->cell);
    TRY(job->suite->trial->plan_cell(trial, &cell, error));
    TRY(measure(trial, &trial->cell, job->sampling, error));
    json_set_copy(result, "environment", trial->environment);
    const Status status = job->suite->trial->score(trial, result, error);
    cJSON *metrics = json_get(result, "metrics");
    if (metrics) {
        cJSON_AddNumberToObject(metrics, "compile_ms",
                                job->build_compile_ms + device_compile_ms(&job->device) -
                                    compiled_before);
        cJSON_AddNumberToObject(metrics, "peak_rss_mb",
                                trial->method->in_process ? (double)memory_peak() / MIB : NAN);
    }
    if (metrics && job->device.opencl) {
        measure_add_crossed(&trial->build, BUILD_CROSSED_METRIC, metrics);
        measure_add_crossed(&trial->cell, CROSSED_METRIC, metrics);
    }
    return status;
}

static void run_job(Job *job, const cJSON *request) {
    user_cache_use_tunings(!json_get(request, "type")); // warns only as the plan is made
    Error error;
    Status status =
        device_open_from(job->build.settings, json_get(request, "run"), &job->device, &error);
    if (reply(job, status, &error,
              status == STATUS_OK ? environment_of_opencl(&job->device) : NULL) != STATUS_OK ||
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
    const bool hurried = json_is_true(request, "hurried");
    job.sampling = (Sampling){hurried ? 1 : run->repeats, .hurried = hurried};
    if (job.replies && job.build.settings)
        run_job(&job, request);

    if (job.data) {
        end_trial(job.suite, &job.trial);
        munmap(job.data, job.data_bytes);
    }
    device_close(&job.device);
    free(run);
    cJSON_Delete(request);
    return job.replies && fclose(job.replies) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
