// Child processes. They are spawned, never forked: a forked child hangs in OpenCL.
#pragma once

#include "base/error.h"

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

// The descriptor on which a child finds ProcessSpec.shared.
enum { PROCESS_SHARED_DESCRIPTOR = 3 };

enum { PROCESS_NEW_GROUP = -1 };

typedef struct {
    const char *program;          // searched for in PATH, unless it has a slash
    const char *const *arguments; // from argv[0] on, ending with NULL
    const char *input;            // all of its standard input, or NULL for process_send()
    int shared;                   // a descriptor to pass on, or -1
    bool capture_errors;  // standard error joins the output, instead of going where ours goes
    bool separate_errors; // or it goes to Process.errors, which the caller must keep reading
    const char *folder;   // the folder to run in, or NULL for ours
    pid_t group;          // a process group to join, PROCESS_NEW_GROUP, or 0 for ours
} ProcessSpec;

typedef struct {
    pid_t pid;
    int input, output, errors; // descriptors; `input` and `errors` may be -1
    char *buffer;
    size_t length, capacity, consumed;
} Process;

// STATUS_UNSUPPORTED if there is no such program.
MUST_CHECK Status process_start(const ProcessSpec *spec, Process *process, Error *error);

// Sends the text and a newline. If the child has gone, the next read shows it.
void process_send(const Process *process, const char *line);
void process_close_input(Process *process);

// PROCESS_LINE_TOO_LONG means that a line has not ended after 4 MiB.
typedef enum { PROCESS_LINE, PROCESS_QUIET, PROCESS_ENDED, PROCESS_LINE_TOO_LONG } ProcessEvent;

// Waits up to `timeout_ms` for more output. A line stays valid until the next call.
ProcessEvent process_read_line(Process *process, int timeout_ms, char **line);

bool process_has_ended(const Process *process);
void process_kill(const Process *process);

// Waits for the child and releases it. Fails, saying how it ended, unless it exited with 0.
MUST_CHECK Status process_finish(Process *process, Error *error);

// A file that lives in memory until the last process that has it open ends.
MUST_CHECK Status memory_file_create(int *descriptor, Error *error);
