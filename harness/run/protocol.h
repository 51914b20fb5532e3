// How the runner talks to a worker, which is this program started with WORKER_ARGUMENT.
//
// Each side sends JSON lines, and the dataset is on PROCESS_SHARED_DESCRIPTOR. First comes the job:
//     {"suite": ..., "type": ..., "run": {settings}, "settings": {of a cell}, "hurried": ...}
// The worker answers once for opening the device, and unless the job has no "type", once for the
// build. Then it answers each {"settings": {of a cell}, "part": {a QueryRange}} until its input
// ends. An answer has a "status", and unless that is "ok", a "reason". The worker stops after a
// device or build that is not ok, and after a cell that failed.
#pragma once

#include "base/process.h"
#include "harness/model/suite.h"

#define WORKER_ARGUMENT "--worker"

// The worker's main().
int worker_main(void);

// A new message, in the form that rows have too.
cJSON *message_create(Status status, const Error *error);
Status message_status(const cJSON *message);

// The runner's end.
typedef struct {
    Process process;
    double timeout_s; // for each message; 0 for none
    bool running;
    Error ending; // why it is not running
} Worker;

void worker_start(const cJSON *job, int dataset, double timeout_s, Worker *worker);

// The next message. If the worker crashes or hangs instead, a "failed" one that says so.
cJSON *worker_receive(Worker *worker);

// Starts a worker on a job with a "type". Returns NULL once it has built, or else the message that
// says why it could not.
cJSON *worker_build(const cJSON *job, int dataset, double timeout_s, Worker *worker);

// Has a cell measured, and returns the message. A cell that fails takes its worker with it.
cJSON *worker_ask(Worker *worker, const cJSON *settings, QueryRange part);

// Waits for the worker's end, which should be a clean one.
void worker_finish(Worker *worker);
