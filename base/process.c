#include "base/process.h"

#include "base/files.h"
#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define MOST_LINE_BYTES (4 * MIB)

Status memory_file_create(int *descriptor, Error *error) {
    *descriptor = memfd_create("anngrid", MFD_CLOEXEC);
    if (*descriptor < 0)
        return FAIL(error, STATUS_FAILED, "cannot create shared memory: %s", strerror(errno));
    return STATUS_OK;
}

// `ends` are the child's standard input, output and error; the last may be -1.
static Status spawn(const ProcessSpec *spec, const int ends[3], pid_t *pid, Error *error) {
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, spec->group ? POSIX_SPAWN_SETPGROUP : 0);
    posix_spawnattr_setpgroup(&attributes, spec->group == PROCESS_NEW_GROUP ? 0 : spec->group);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[0], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    if (spec->capture_errors || spec->separate_errors)
        posix_spawn_file_actions_adddup2(&actions, ends[spec->separate_errors ? 2 : 1],
                                         STDERR_FILENO);
    if (spec->folder)
        posix_spawn_file_actions_addchdir_np(&actions, spec->folder);
    if (spec->shared >= 0)
        posix_spawn_file_actions_adddup2(&actions, spec->shared, PROCESS_SHARED_DESCRIPTOR);
    const int code = posix_spawnp(pid, spec->program, &actions, &attributes,
                                  (char *const *)spec->arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    if (code != 0)
        return FAIL(error, code == ENOENT ? STATUS_UNSUPPORTED : STATUS_FAILED,
                    "cannot start %s: %s", spec->arguments[0], strerror(code));
    return STATUS_OK;
}

static Status pipe_create(int *reading, int *writing, Error *error) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return FAIL(error, STATUS_FAILED, "cannot create a pipe: %s", strerror(errno));
    *reading = ends[0];
    *writing = ends[1];
    return STATUS_OK;
}

// An input that is known in advance goes in a memory file, not a pipe, so that parent and child
// cannot block each other.
static Status input_create(const char *text, int *reading, int *writing, Error *error) {
    if (!text)
        return pipe_create(reading, writing, error);
    TRY(memory_file_create(reading, error));
    TRY(descriptor_write(*reading, text, strlen(text), error));
    lseek(*reading, 0, SEEK_SET);
    return STATUS_OK;
}

static void close_once(int *descriptor) {
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
}

static void close_all(Process *process) {
    close_once(&process->input);
    close_once(&process->output);
    close_once(&process->errors);
}

Status process_start(const ProcessSpec *spec, Process *process, Error *error) {
    *process = (Process){.input = -1, .output = -1, .errors = -1};
    int ends[] = {-1, -1, -1};
    Status status;
    TRY_OR_DONE(input_create(spec->input, &ends[0], &process->input, error));
    TRY_OR_DONE(pipe_create(&process->output, &ends[1], error));
    if (spec->separate_errors)
        TRY_OR_DONE(pipe_create(&process->errors, &ends[2], error));
    TRY_OR_DONE(spawn(spec, ends, &process->pid, error));
done:
    for (size_t i = 0; i < COUNT_OF(ends); i++)
        close_once(&ends[i]);
    if (status != STATUS_OK)
        close_all(process);
    return status;
}

// Writing to a child that has exited raises SIGPIPE, so the signal is blocked and then discarded.
void process_send(const Process *process, const char *line) {
    sigset_t broken_pipe, before;
    sigemptyset(&broken_pipe);
    sigaddset(&broken_pipe, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &broken_pipe, &before);
    dprintf(process->input, "%s\n", line);
    sigtimedwait(&broken_pipe, NULL, &(struct timespec){0});
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void process_close_input(Process *process) {
    close_once(&process->input);
}

static bool take_line(Process *process, char **line) {
    if (process->consumed == process->length)
        return false;
    *line = process->buffer + process->consumed;
    char *end = memchr(*line, '\n', process->length - process->consumed);
    if (!end)
        return false;
    *end = '\0';
    process->consumed = (size_t)(end + 1 - process->buffer);
    return true;
}

static bool read_more(Process *process) {
    if (process->consumed == process->length)
        process->consumed = process->length = 0;
    if (process->length == process->capacity) {
        const size_t capacity = 2 * process->capacity + 64 * KIB;
        char *grown = realloc(process->buffer, capacity);
        if (!grown)
            return false;
        process->buffer = grown;
        process->capacity = capacity;
    }
    const ssize_t count = read(process->output, process->buffer + process->length,
                               process->capacity - process->length);
    process->length += count > 0 ? (size_t)count : 0;
    return count > 0;
}

ProcessEvent process_read_line(Process *process, int timeout_ms, char **line) {
    while (!take_line(process, line)) {
        if (process->length - process->consumed > MOST_LINE_BYTES)
            return PROCESS_LINE_TOO_LONG;
        struct pollfd watched = {.fd = process->output, .events = POLLIN};
        if (poll(&watched, 1, timeout_ms) <= 0)
            return PROCESS_QUIET;
        if (!read_more(process))
            return PROCESS_ENDED;
    }
    return PROCESS_LINE;
}

bool process_has_ended(const Process *process) {
    siginfo_t ending = {0};
    return waitid(P_PID, (id_t)process->pid, &ending, WEXITED | WNOHANG | WNOWAIT) == 0 &&
           ending.si_pid != 0;
}

void process_kill(const Process *process) {
    kill(process->pid, SIGKILL);
}

Status process_finish(Process *process, Error *error) {
    close_all(process);
    free(process->buffer);
    int ending = 0;
    while (waitpid(process->pid, &ending, 0) < 0 && errno == EINTR) {
    }
    *process = (Process){0};
    if (WIFSIGNALED(ending))
        return FAIL(error, STATUS_FAILED, "ended by signal %d (%s)", WTERMSIG(ending),
                    strsignal(WTERMSIG(ending)));
    if (WEXITSTATUS(ending) != 0)
        return FAIL(error, STATUS_FAILED, "exited with status %d", WEXITSTATUS(ending));
    return STATUS_OK;
}
