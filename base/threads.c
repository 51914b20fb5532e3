// Between two parallel loops, OpenMP's threads spin for some milliseconds, which is the fastest way
// to wait on an idle machine. On a busy machine, a spinning thread holds a core that another of our
// threads needs, and each short loop then costs a whole time slice.
//
// libgomp reads its wait policy from the environment as it loads, before a library can set it. But
// it also cuts the spinning short while it has more threads than there are cores (see
// GOMP_SPINCOUNT in its manual). So a monitor thread measures how long our threads wait for a core.
// While they wait long, it keeps a team of sleeping threads, which takes libgomp's count of threads
// past the number of cores.
#include "base/threads.h"

#include "base/cgroup.h"
#include "base/clock.h"
#include "base/files.h"
#include "base/memory.h"

#include <dirent.h>
#include <math.h>
#include <omp.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

enum { LEAST_PERIOD_MS = 20, LEAST_SLEEP_MS = 100, MOST_SLEEP_MS = 1600 };

#define MONITOR_SHARE 0.005 // the fraction of one core that the monitor may use
#define BUSY_SHARE 0.2      // the machine is busy if our threads wait for this fraction of a period

static size_t quota;

static void find_quota(void) {
    const size_t cpus = cgroup_cpus("");
    quota = cpus < (size_t)omp_get_num_procs() ? cpus : 0;
}

size_t threads_quota(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_quota);
    return quota;
}

void threads_follow_quota(void) {
    if (threads_quota() > 0 && omp_get_max_threads() == omp_get_num_procs())
        omp_set_num_threads((int)quota);
}

// The callers between threads_use() and threads_release(), and the latest team size.
static atomic_int users, team_size;
static atomic_int monitor_id;
static atomic_bool monitoring, used_lately;
static _Thread_local bool is_user;

Scheduling threads_scheduling(void) {
    Scheduling sum = {.clock_ms = clock_ms()};
    DIR *threads = opendir("/proc/self/task");
    for (const struct dirent *entry; threads && (entry = readdir(threads));) {
        const long id = strtol(entry->d_name, NULL, 10);
        char path[64], line[96], *rest = line;
        snprintf(path, sizeof path, "/proc/self/task/%ld/schedstat", id);
        if (id == 0 || id == monitor_id || !file_find_line(path, "", line, sizeof line))
            continue;
        sum.running_ms += (double)strtoull(rest, &rest, 10) / 1e6;
        sum.waiting_ms += (double)strtoull(rest, &rest, 10) / 1e6;
        sum.timeslices += (double)strtoull(rest, &rest, 10);
    }
    if (threads)
        closedir(threads);
    return sum;
}

static double own_cpu_ms(void) {
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return (double)used.tv_sec * 1e3 + (double)used.tv_nsec / 1e6;
}

// Keeps extra OpenMP threads asleep for a while. They are a nested team, because its threads end
// with it, whereas those of an outermost team would stay.
static void stop_spinning_for(unsigned milliseconds) {
    const int spare_cores = omp_get_num_procs() - team_size;
    omp_set_dynamic(0);
    omp_set_num_threads(2 + (spare_cores > 0 ? spare_cores : 0));
#pragma omp parallel num_threads(1)
#pragma omp parallel
#pragma omp master
    usleep(milliseconds * 1000);
}

// A sleeping thread waits for a core each time it wakes, even on an idle machine. So the threads
// spin again for one period, ever more rarely, to find out whether the other work has ended.
static void monitor_while_in_use(void) {
    unsigned sleep_ms = LEAST_SLEEP_MS;
    double period_ms = LEAST_PERIOD_MS;
    Scheduling before = threads_scheduling();
    while (atomic_exchange(&used_lately, false) || users > 0) {
        const double start_cpu_ms = own_cpu_ms();
        usleep((unsigned)(period_ms * 1e3));
        const Scheduling after = threads_scheduling();
        period_ms = fmax(LEAST_PERIOD_MS, (own_cpu_ms() - start_cpu_ms) / MONITOR_SHARE);
        if (after.waiting_ms - before.waiting_ms >
            BUSY_SHARE * (after.clock_ms - before.clock_ms)) {
            stop_spinning_for(sleep_ms);
            sleep_ms = (unsigned)min_size(2 * (size_t)sleep_ms, MOST_SLEEP_MS);
            before = threads_scheduling();
        } else {
            sleep_ms = LEAST_SLEEP_MS;
            before = after;
        }
    }
}

// A thread that called threads_use() just as the monitor was ending has not started a new monitor,
// so this one checks again before it ends.
static void *monitor(void *unused) {
    do {
        monitor_id = gettid();
        monitor_while_in_use();
        monitoring = false;
    } while (users > 0 && !atomic_exchange(&monitoring, true));
    return unused;
}

// The monitor blocks all signals, so that they reach the program's own threads. If it cannot be
// started, the work is only slower.
static void start_monitor(void) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    pthread_t thread;
    if (pthread_create(&thread, NULL, monitor, NULL) == 0)
        pthread_detach(thread);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void threads_use(size_t count) {
    if (count > 0)
        omp_set_num_threads((int)count);
    if (omp_get_max_threads() == 1)
        return;
    team_size = omp_get_max_threads();
    users += !is_user;
    used_lately = is_user = true;
    if (!atomic_exchange(&monitoring, true))
        start_monitor();
}

void threads_release(void) {
    if (is_user)
        users--;
    is_user = false;
}
