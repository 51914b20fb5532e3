#include "harness/gate/sampler.h"

#include "base/clock.h"
#include "base/draft.h"
#include "base/process.h"
#include "harness/support/text.h"

#include <errno.h>
#include <ftw.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

enum { PATIENCE_MS = 200, OPEN_FOLDERS = 8 };

static const int ending_signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
static struct sigaction usual_actions[COUNT_OF(ending_signals)];
static volatile sig_atomic_t caught;

static void catch_signal(int number) {
    caught = number;
}

// A signal that is ignored, as under nohup, stays so.
static void hold_signals(void) {
    const struct sigaction catching = {.sa_handler = catch_signal, .sa_flags = SA_RESTART};
    for (size_t i = 0; i < COUNT_OF(ending_signals); i++)
        if (sigaction(ending_signals[i], NULL, &usual_actions[i]) == 0 &&
            usual_actions[i].sa_handler != SIG_IGN)
            sigaction(ending_signals[i], &catching, NULL);
}

static void release_signals(void) {
    for (size_t i = 0; i < COUNT_OF(ending_signals); i++)
        sigaction(ending_signals[i], &usual_actions[i], NULL);
    if (caught)
        raise(caught);
}

static int remove_entry(const char *path, const struct stat *about, int kind, struct FTW *place) {
    (void)about, (void)kind, (void)place;
    remove(path);
    return 0;
}

static void remove_tree(const char *path) {
    nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

// Plots would take longer than the samples, and early releases have no flag to leave them out. So
// the gnuplot that a sample finds first is one that gives up at once.
static Status hide_gnuplot(const char *scratch, Error *error) {
    const char *usual = getenv("PATH");
    char *link = formatted("%s/gnuplot", scratch);
    char *path = formatted("%s:%s", scratch, usual ? usual : "/bin:/usr/bin");
    const bool hidden = symlink("/bin/false", link) == 0 && setenv("PATH", path, 1) == 0;
    const Status status =
        hidden ? STATUS_OK
               : FAIL(error, STATUS_FAILED, "cannot create %s: %s", link, strerror(errno));
    free(link);
    free(path);
    return status;
}

Status sampler_open(double budget_s, Sampler *sampler, Error *error) {
    *sampler = (Sampler){.deadline_ms = clock_ms() + budget_s * 1e3};
    hold_signals();
    const char *chosen = getenv("TMPDIR"), *parent = chosen && *chosen ? chosen : "/tmp";
    char *pattern = formatted("%s/anngrid-gate-XXXXXX", parent);
    if (mkdtemp(pattern))
        sampler->scratch = realpath(pattern, NULL);
    const int code = errno;
    free(pattern);
    if (!sampler->scratch)
        return FAIL(error, STATUS_BAD_INPUT,
                    "cannot create a scratch folder in %s: %s; set TMPDIR to a folder that you "
                    "can write to",
                    parent, strerror(code));
    return hide_gnuplot(sampler->scratch, error);
}

void sampler_close(Sampler *sampler) {
    if (sampler->scratch)
        remove_tree(sampler->scratch);
    free(sampler->scratch);
    *sampler = (Sampler){0};
    release_signals();
}

double sampler_left_s(const Sampler *sampler) {
    return (sampler->deadline_ms - clock_ms()) / 1e3;
}

static bool is_spent(const Sampler *sampler) {
    return caught || sampler_left_s(sampler) <= 0;
}

// The program has a process group of its own, so that whatever it started ends with it.
static void await(const Sampler *sampler, Process *process, Sample *sample) {
    char *line = NULL, last_words[1024] = "";
    for (bool ended = false; !ended && !sample->cut_short;) {
        const ProcessEvent event = process_read_line(process, PATIENCE_MS, &line);
        if (event == PROCESS_LINE && *line)
            snprintf(last_words, sizeof last_words, "%s", line);
        if (event == PROCESS_ENDED)
            usleep(500);
        ended = event == PROCESS_FLOOD || (event != PROCESS_LINE && process_has_ended(process));
        sample->cut_short = !ended && is_spent(sampler);
    }
    kill(-process->pid, SIGKILL);
    if (process_finish(process, &sample->ending) == STATUS_OK)
        error_set(&sample->ending, "did not save this row");
    sample->refused = strcmp(sample->ending.message, "exited with status 2") == 0;
    if (*last_words)
        error_prefix(&sample->ending, "said \"%s\" and ", last_words);
}

static Status run_program(const Sampler *sampler, const char *program, const char *config,
                          const char *out, Sample *sample, Error *error) {
    const ProcessSpec spec = {
        .program = program,
        .arguments = (const char *const[]){program, "run", config, "--out", out, "--quiet", NULL},
        .input = "",
        .shared = -1,
        .capture_errors = true,
        .group = PROCESS_NEW_GROUP};
    Process process;
    if (process_start(&spec, &process, error) != STATUS_OK)
        return STATUS_BAD_INPUT;
    await(sampler, &process, sample);
    char *rows = formatted("%s/%s", out, RESULTS_FILE);
    if (!sample->cut_short && file_exists(rows) &&
        results_read(rows, &sample->results, &sample->ending) != STATUS_OK) {
        results_destroy(&sample->results);
        error_prefix(&sample->ending, "saved rows that cannot be read: ");
    }
    free(rows);
    return STATUS_OK;
}

Status sampler_take(const Sampler *sampler, const char *program, const cJSON *config,
                    Sample *sample, Error *error) {
    *sample = (Sample){.cut_short = is_spent(sampler)};
    if (sample->cut_short)
        return STATUS_OK;
    char *path = formatted("%s/sample.json", sampler->scratch);
    char *out = formatted("%s/out", sampler->scratch);
    char *text = cJSON_PrintUnformatted(config);
    Status status = file_write(path, text, strlen(text), error);
    if (status == STATUS_OK)
        status = run_program(sampler, program, path, out, sample, error);
    remove_tree(out);
    free(text);
    free(out);
    free(path);
    return status;
}
