#include "harness/support/interrupt.h"

#include "base/atomic_file.h"
#include "harness/support/text.h"

#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

enum { AWAIT_MS = 200 };

static const int interruptions[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};

static pthread_t main_thread;
static volatile sig_atomic_t held, held_firmly, pending;
static char resume_advice[PATH_MAX + 256];

static void end_by(int number) {
    atomic_files_abandon();
    __attribute__((unused)) const ssize_t written =
        write(STDERR_FILENO, resume_advice, strlen(resume_advice));
    signal(number, SIG_DFL);
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    pthread_sigmask(SIG_UNBLOCK, &only, NULL);
    raise(number);
    _exit(128 + number); // a container's first process outlives the signal
}

// Only the main thread writes files, so it is the one that must stop first.
static void on_interruption(int number) {
    if (!pthread_equal(pthread_self(), main_thread))
        pthread_kill(main_thread, number);
    else if (held_firmly || (held && !pending))
        pending = number;
    else
        end_by(number);
}

static void on_failed_write(int number) {
    (void)number;
}

// A handler, unlike SIG_IGN, is not passed on to the programs that we start.
void interrupt_survive_failed_writes(void) {
    const struct sigaction action = {.sa_handler = on_failed_write, .sa_flags = SA_RESTART};
    sigaction(SIGPIPE, &action, NULL);
    sigaction(SIGXFSZ, &action, NULL);
}

void interrupt_install(void) {
    main_thread = pthread_self();
    struct sigaction action = {.sa_handler = on_interruption, .sa_flags = SA_RESTART}, before;
    for (size_t i = 0; i < COUNT_OF(interruptions); i++)
        if (sigaction(interruptions[i], NULL, &before) == 0 &&
            before.sa_handler != SIG_IGN) // as under nohup
            sigaction(interruptions[i], &action, NULL);
}

void interrupt_mention(const char *folder) {
    char *name = printable(folder);
    interrupt_hold();
    snprintf(resume_advice, sizeof resume_advice,
             "%sanngrid: interrupted; the finished rows are in %s, and the same command with "
             "--resume, and without --force, measures the rest\n",
             isatty(STDERR_FILENO) ? "\n" : "", name);
    interrupt_release();
    free(name);
}

void interrupt_hold(void) {
    held = true;
}

void interrupt_hold_firmly(void) {
    held_firmly = true;
}

bool interrupt_is_pending(void) {
    return pending != 0;
}

void interrupt_release(void) {
    held = held_firmly = false;
    if (pending)
        end_by(pending);
}

void interrupt_await(void) {
    usleep(AWAIT_MS * 1000);
}
