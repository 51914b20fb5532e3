#include "harness/cli/delivery.h"

#include "datasets/output.h"
#include "harness/support/interrupt.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

void delivery_prepare(void) {
    // Standard output gets a descriptor that cannot be written, so that a lost result is an error.
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (fcntl(descriptor, F_GETFD) < 0)
            open("/dev/null", descriptor == STDERR_FILENO ? O_WRONLY : O_RDONLY);
    outputs_defer();
}

Status delivery_flush(Error *error) {
    if (fflush(stdout) != 0)
        return FAIL(error, STATUS_FAILED, "cannot write the output: %s", strerror(errno));
    if (ferror(stdout)) // errno has moved on since
        return FAIL(error, STATUS_FAILED,
                    "cannot write the output: its disk is full, or its reader has left");
    return STATUS_OK;
}

Status delivery_complete(Error *error) {
    TRY(delivery_flush(error));
    interrupt_hold();
    return outputs_publish(error);
}

void delivery_settle(Status status) {
    outputs_settle(status == STATUS_OK);
}

void delivery_end_if_unread(void) {
    struct pollfd output = {.fd = STDOUT_FILENO};
    const bool lost = fflush(stdout) != 0 || ferror(stdout);
    if (lost && outputs_deferred() == 0 && poll(&output, 1, 0) == 1 && output.revents & POLLERR) {
        signal(SIGPIPE, SIG_DFL);
        raise(SIGPIPE);
    }
}
