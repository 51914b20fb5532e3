#include "harness/suites/bus_error.h"

#include "base/atomic_file.h"
#include "harness/support/console.h"
#include "harness/support/text.h"

#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

static Vectors watched;
static char bus_error_message[PATH_MAX];

// Several threads may fault at once. The first one reports it, and the others wait for the end.
static void on_bus_error(int number, siginfo_t *fault, void *context) {
    (void)context;
    static atomic_flag reported = ATOMIC_FLAG_INIT;
    if ((uintptr_t)fault->si_addr - (uintptr_t)watched.memory >= watched.mapped_bytes) {
        signal(number, SIG_DFL);
        raise(number);
        return;
    }
    while (atomic_flag_test_and_set(&reported))
        pause();
    atomic_files_abandon();
    __attribute__((unused)) const ssize_t written =
        write(STDERR_FILENO, bus_error_message, strlen(bus_error_message));
    _exit(2); // as for any bad input
}

void explain_bus_errors(const MappedFile *file, const Vectors *vectors) {
    if (vectors->mapped_bytes == 0)
        return;
    char *name = printable(file->name);
    snprintf(bus_error_message, sizeof bus_error_message,
             "anngrid: %s was truncated, or became unreadable, while it was in use; start again "
             "once it is written\n",
             name);
    free(name);
    watched = *vectors;
    sigaction(SIGBUS, &(struct sigaction){.sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO},
              NULL);
}
