#include "harness/run/protocol.h"

#include "base/clock.h"
#include "harness/support/console.h"

#include <signal.h>
#include <string.h>

enum { TICK_MS = 250, REPORT_PATIENCE_S = 2, EXIT_PATIENCE_S = 30 };

cJSON *message_create(Status status, const Error *error) {
    static const char *const names[] = {[STATUS_OK] = "ok",
                                        [STATUS_BAD_INPUT] = "failed",
                                        [STATUS_UNSUPPORTED] = "skipped",
                                        [STATUS_FAILED] = "failed",
                                        [STATUS_WRONG] = "wrong"};
    cJSON *message = cJSON_CreateObject();
    cJSON_AddStringToObject(message, "status", names[status]);
    if (status != STATUS_OK)
        cJSON_AddStringToObject(message, "reason", error->message);
    return message;
}

Status message_status(const cJSON *message) {
    const char *name = json_text(message, "status");
    if (strcmp(name, "ok") == 0)
        return STATUS_OK;
    if (strcmp(name, "skipped") == 0)
        return STATUS_UNSUPPORTED;
    return strcmp(name, "wrong") == 0 ? STATUS_WRONG : STATUS_FAILED;
}

static void send_json(const Worker *worker, const cJSON *request) {
    char *line = cJSON_PrintUnformatted(request);
    if (worker->running)
        process_send(&worker->process, line);
    free(line);
}

void worker_start(const cJSON *job, int dataset, double timeout_s, Worker *worker) {
    const ProcessSpec spec = {.program = "/proc/self/exe",
                              .arguments = (const char *const[]){"anngrid", WORKER_ARGUMENT, NULL},
                              .shared = dataset};
    *worker = (Worker){.timeout_s = timeout_s};
    worker->running = process_start(&spec, &worker->process, &worker->ending) == STATUS_OK;
    send_json(worker, job);
}

static ProcessEvent await_line(Worker *worker, double timeout_s, char **line) {
    const double start = clock_ms();
    for (;;) {
        const ProcessEvent event = process_read_line(&worker->process, TICK_MS, line);
        if (event != PROCESS_QUIET || (timeout_s > 0 && clock_ms() - start > timeout_s * 1e3))
            return event;
        progress_tick();
    }
}

static Status reap(Worker *worker, ProcessEvent last_event) {
    if (last_event != PROCESS_ENDED)
        process_kill(&worker->process);
    worker->running = false;
    return process_finish(&worker->process, &worker->ending);
}

// The alarm ends a worker, unless it is waiting for an external program: then it reports on that.
static void stop_for_time(Worker *worker) {
    kill(worker->process.pid, SIGALRM);
    char *line = NULL;
    const ProcessEvent event = await_line(worker, REPORT_PATIENCE_S, &line);
    cJSON *message = event == PROCESS_LINE ? cJSON_Parse(line) : NULL;
    (void)reap(worker, event);
    const char *reason = json_text(message, "reason");
    error_set(&worker->ending, "the worker was stopped after timeout_s, %g s%s%s",
              worker->timeout_s, *reason ? ": " : "", reason);
    cJSON_Delete(message);
}

cJSON *worker_receive(Worker *worker) {
    if (worker->running) {
        char *line = NULL;
        const ProcessEvent event = await_line(worker, worker->timeout_s, &line);
        cJSON *message = event == PROCESS_LINE ? cJSON_Parse(line) : NULL;
        if (message)
            return message;
        if (event == PROCESS_QUIET)
            stop_for_time(worker);
        else if (reap(worker, event) == STATUS_OK)
            error_set(&worker->ending, "the worker ended without an answer");
        else
            error_prefix(&worker->ending, "the worker ");
    }
    return message_create(STATUS_FAILED, &worker->ending);
}

cJSON *worker_build(const cJSON *job, int dataset, double timeout_s, Worker *worker) {
    worker_start(job, dataset, timeout_s, worker);
    for (int stage = 0; stage < 2; stage++) { // the device, and then the build
        cJSON *message = worker_receive(worker);
        if (message_status(message) != STATUS_OK) {
            worker_finish(worker);
            return message;
        }
        cJSON_Delete(message);
    }
    return NULL;
}

cJSON *worker_ask(Worker *worker, const cJSON *settings, QueryRange part) {
    cJSON *request = cJSON_CreateObject(), *fields = cJSON_AddObjectToObject(request, "part");
    json_set_copy(request, "settings", settings);
    json_add_size(fields, "first", part.first);
    json_add_size(fields, "count", part.count);
    json_add_size(fields, "padded", part.padded);
    send_json(worker, request);
    cJSON_Delete(request);
    cJSON *message = worker_receive(worker);
    if (message_status(message) == STATUS_FAILED)
        worker_finish(worker);
    return message;
}

void worker_finish(Worker *worker) {
    if (!worker->running)
        return;
    process_close_input(&worker->process);
    char *line = NULL;
    if (reap(worker, await_line(worker, EXIT_PATIENCE_S, &line)) != STATUS_OK)
        console_warn("after its work a worker %s", worker->ending.message);
}
