#include "harness/runner/protocol.h"

#include "base/clock.h"
#include "harness/support/console.h"
#include "harness/support/text.h"

#include <string.h>

enum { TICK_MS = 250, EXIT_PATIENCE_S = 30 };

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

void worker_start(const cJSON *job, int dataset, double timeout_s, Worker *worker) {
    char *input = cJSON_PrintUnformatted(job);
    const ProcessSpec spec = {.program = "/proc/self/exe",
                              .arguments = (const char *const[]){"anngrid", WORKER_ARGUMENT, NULL},
                              .input = input,
                              .shared = dataset};
    *worker = (Worker){.timeout_s = timeout_s};
    worker->running = process_start(&spec, &worker->process, &worker->ending) == STATUS_OK;
    free(input);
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

cJSON *worker_receive(Worker *worker) {
    if (worker->running) {
        char *line = NULL;
        const ProcessEvent event = await_line(worker, worker->timeout_s, &line);
        cJSON *message = event == PROCESS_LINE ? cJSON_Parse(line) : NULL;
        if (message)
            return message;
        if (reap(worker, event) == STATUS_OK)
            error_set(&worker->ending, "ended without an answer");
        if (event == PROCESS_QUIET)
            error_set(&worker->ending, "was stopped after timeout_s, %g s", worker->timeout_s);
        error_prefix(&worker->ending, "the worker ");
    }
    return message_create(STATUS_FAILED, &worker->ending);
}

void worker_finish(Worker *worker) {
    char *line = NULL;
    if (worker->running && reap(worker, await_line(worker, EXIT_PATIENCE_S, &line)) != STATUS_OK)
        console_warn("after its work a worker %s", worker->ending.message);
}
