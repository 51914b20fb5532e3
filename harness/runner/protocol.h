// How the runner talks to a worker, which is this program started with WORKER_ARGUMENT.
//
// The job comes on standard input, as one JSON object:
//     {"suite": ..., "type": ..., "run": {settings}, "cells": [{settings}, ...]}
// and the dataset on PROCESS_SHARED_DESCRIPTOR. The worker answers with one JSON line for opening
// the device, one for the build, and one for each cell. Each has a "status", and unless that is
// "ok", a "reason". It stops after a device or build that is not ok, after a cell that failed, and
// after the device if the job has no "type".
#pragma once

#include "base/process.h"
#include "harness/support/json.h"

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
    Error ending; // why not
} Worker;

void worker_start(const cJSON *job, int dataset, double timeout_s, Worker *worker);

// The next message. If the worker crashes or hangs instead, a "failed" one that says so.
cJSON *worker_receive(Worker *worker);

// Waits for the worker's end, which should be a clean one.
void worker_finish(Worker *worker);
