#include "harness/gate/sampler.h"

#include "base/clock.h"
#include "base/process.h"
#include "base/temporary.h"
#include "harness/report/plotter.h"
#include "harness/support/interrupt.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

enum { PATIENCE_MS = 200 };

Status sampler_open(double budget_s, Sampler *sampler, Error *error) {
    *sampler = (Sampler){.deadline_ms = clock_ms() + budget_s * 1e3};
    interrupt_hold_firmly();
    plots_turn_off(); // the samples inherit this
    return temporary_folder_create(getenv("TMPDIR"), "anngrid-gate", &sampler->scratch, error);
}

void sampler_close(Sampler *sampler) {
    folder_remove(sampler->scratch.text);
    interrupt_release();
}

double sampler_left_s(const Sampler *sampler) {
    return (sampler->deadline_ms - clock_ms()) / 1e3;
}

static bool is_spent(const Sampler *sampler) {
    return interrupt_is_pending() || sampler_left_s(sampler) <= 0;
}

// The program has a process group of its own, which is killed at the end. So nothing that it does
// after its rows, such as drawing plots, can run beside the next sample and slow that down.
static void await(const Sampler *sampler, Process *process, SampleRun *sample) {
    char *line = NULL, last_line[1024] = "";
    for (bool ended = false; !ended && !sample->cut_short;) {
        const ProcessEvent event = process_read_line(process, PATIENCE_MS, &line);
        if (event == PROCESS_LINE && *line)
            snprintf(last_line, sizeof last_line, "%s", line);
        if (event == PROCESS_ENDED)
            usleep(500);
        ended =
            event == PROCESS_LINE_TOO_LONG || (event != PROCESS_LINE && process_has_ended(process));
        sample->cut_short = !ended && is_spent(sampler);
    }
    kill(-process->pid, SIGKILL);
    if (process_finish(process, &sample->ending) == STATUS_OK)
        error_set(&sample->ending, "did not save this row");
    sample->refused = strcmp(sample->ending.message, "exited with status 2") == 0;
    if (*last_line)
        error_prefix(&sample->ending, "said \"%s\" and ", last_line);
}

static Status run_program(const Sampler *sampler, const char *program, const char *config,
                          const char *out, SampleRun *sample, Error *error) {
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
    if (!sample->cut_short && file_exists(path_join(out, RESULTS_FILE).text) &&
        results_read(out, &sample->results, &sample->ending) != STATUS_OK) {
        results_destroy(&sample->results);
        error_prefix(&sample->ending, "saved rows that cannot be read: ");
    }
    return STATUS_OK;
}

Status sampler_take(const Sampler *sampler, const char *program, const cJSON *config,
                    SampleRun *sample, Error *error) {
    *sample = (SampleRun){.cut_short = is_spent(sampler)};
    if (sample->cut_short)
        return STATUS_OK;
    const Path path = path_join(sampler->scratch.text, "sample.json");
    const Path out = path_join(sampler->scratch.text, "out");
    TRY(json_write(path.text, config, error));
    const Status status = run_program(sampler, program, path.text, out.text, sample, error);
    folder_remove(out.text);
    return status;
}
