#include "base/threads.h"
#include "harness/cli/command.h"
#include "harness/cli/delivery.h"
#include "harness/report/plotter.h"
#include "harness/run/protocol.h"
#include "harness/run/user_cache.h"
#include "harness/support/console.h"
#include "harness/support/interrupt.h"
#include "version.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>

enum { EXIT_VERDICT = 1, EXIT_USAGE = 2, EXIT_UNDECIDED = 3 };

static const Command *const commands[] = {
    &run_command,   &report_command,   &compare_command,  &gate_command,   &reproduce_command,
    &tune_command,  &generate_command, &convert_command,  &knn_command,    &cluster_command,
    &graph_command, &devices_command,  &selftest_command, &params_command, NULL};

static void print_overview(FILE *stream) {
    fputs("Usage: anngrid COMMAND [OPTIONS]\n\nBenchmarks nearest-neighbour search, k-means, "
          "graph algorithms and array primitives over a grid.\n\n",
          stream);
    for (size_t i = 0; commands[i]; i++)
        fprintf(stream, "  %-11s%s\n", commands[i]->name, commands[i]->help);
    fputs("\nTry `anngrid run quick`. `anngrid COMMAND --help` lists a command's options.\n",
          stream);
}

static Status run(const Command *command, char *const *words, Error *error) {
    Arguments arguments;
    Status status = arguments_parse(command, words, &arguments, error);
    if (argument(&arguments, "--quiet"))
        console_be_quiet();
    if (argument(&arguments, "--no-plots"))
        plots_turn_off();
    if (status == STATUS_OK && argument(&arguments, "--help"))
        command_print_help(command);
    else if (status == STATUS_OK)
        status = command->run(&arguments, error);
    arguments_destroy(&arguments);
    return status;
}

static Status dispatch(char *const *words, Error *error) {
    if (name_index((const char *const[]){"--help", "-h", "help", NULL}, words[0]) >= 0) {
        print_overview(stdout);
        return STATUS_OK;
    }
    if (strcmp(words[0], "--version") == 0) {
        printf("anngrid %s (%s)\n", ANNGRID_VERSION, ANNGRID_COMMIT);
        return STATUS_OK;
    }
    if (strcmp(words[0], cluster_command.name) == 0) {
        const Command *action = NULL;
        TRY(cluster_find_action(words[1], &action, error));
        return run(action, words + 2, error);
    }
    Suggestion suggestion = {.given = words[0]};
    for (size_t i = 0; commands[i]; i++)
        if (suggestion_offer(&suggestion, commands[i]->name))
            return run(commands[i], words + 1, error);
    return suggestion_explain(&suggestion, "command", error);
}

int main(int count, char **words) {
    delivery_prepare();
    interrupt_survive_failed_writes();
    threads_follow_quota();
    json_start();
    signal(SIGCHLD, SIG_DFL); // if a parent left it ignored, workers' exit statuses would be lost
    if (count < 2) {
        print_overview(stderr);
        return EXIT_USAGE;
    }
    if (strcmp(words[1], WORKER_ARGUMENT) == 0)
        return worker_main();

    interrupt_install();
    user_cache_use_tunings(true);
    Error error;
    Status status = dispatch(words + 1, &error);
    if (status == STATUS_OK) {
        delivery_end_if_unread();
        status = delivery_complete(&error);
    }
    delivery_settle(status);
    fflush(stdout); // so that a message comes last
    if (status == STATUS_OK)
        return EXIT_SUCCESS;
    console_error("%s", error.message);
    if (status == STATUS_UNDECIDED)
        return EXIT_UNDECIDED;
    return status == STATUS_BAD_INPUT || status == STATUS_UNSUPPORTED ? EXIT_USAGE : EXIT_VERDICT;
}
