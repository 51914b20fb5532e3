#include "harness/cli/command.h"

#include "harness/tune/tune.h"

#include <math.h>

static Status read_goal(const Arguments *arguments, Goal *goal, Error *error) {
    const double most = 1e15;
    double queries = 0;
    *goal = (Goal){0};
    if (!argument(arguments, "--recall"))
        return FAIL(error, STATUS_BAD_INPUT, "the target is missing; add it, as in --recall 0.95");
    TRY(argument_positive(arguments, "--recall", 1, "a share above 0 and at most 1, such as 0.95",
                          &goal->recall, error));
    TRY(argument_positive(arguments, "--total-queries", most, "a count above 0", &queries, error));
    goal->total_queries = (size_t)ceil(queries);
    TRY(argument_positive(arguments, "--max-size", most, "a number of MB above 0",
                          &goal->max_size_mb, error));
    TRY(argument_positive(arguments, "--max-build", most, "a number of seconds above 0",
                          &goal->max_build_s, error));
    TRY(argument_positive(arguments, "--max-p99", most, "a number of milliseconds above 0",
                          &goal->max_p99_ms, error));
    return argument_positive(arguments, "--budget", most, "a number of seconds above 0",
                             &goal->budget_s, error);
}

static Status run(const Arguments *arguments, Error *error) {
    const char *config = arguments->operand_count ? arguments->operands[0] : NULL;
    if (!config == !argument(arguments, "--base"))
        return FAIL(
            error, STATUS_BAD_INPUT, "%s",
            config ? "give a config or --base, not both; --set base=FILE changes a config's data"
                   : "the data is missing; give --base FILE, or a config");
    TuneRequest request = {config, argument(arguments, "--index"), &arguments->overrides,
                           .json = argument(arguments, "--json") != NULL};
    TRY(read_goal(arguments, &request.goal, error));
    TRY(arguments_choose_folder(arguments, &request.folder, error));
    return tune(&request, error);
}

static const Option options[] = {
    {"--recall", "R", "The Recall@k to reach, such as 0.95", NULL},
    {"--base", "FILE", "The vectors, if there is no config", "dataset.base"},
    {"--queries", "FILE", "The queries (default: rows held out of the base)", "dataset.queries"},
    {"--metric", "METRIC", "euclidean (default), cosine or ip", "dataset.metric"},
    {"-k", "K", "The number of neighbours to find for each query (default: 15)", "k"},
    {"--index", "TYPE", "Try only this type of index", NULL},
    {"--total-queries", "N",
     "Minimise the build time plus the time for N queries, instead of query time alone", NULL},
    {"--max-size", "MB", "Limit the index's size, including its vectors", NULL},
    {"--max-build", "SECONDS", "Limit the index's build time", NULL},
    {"--max-p99", "MS", "Limit the p99 latency of a call, which has one query unless batch is set",
     NULL},
    {"--budget", "SECONDS", "Limit the time that the tuning itself takes", NULL},
    {"--json", NULL, "Print the verdict as JSON", NULL},
    {"--out", "DIR", "The folder of rows, plots and winner.json (default: results/tune-TIME)",
     NULL},
    {"--resume", NULL, "Continue the tuning in --out, or else the latest one", NULL},
    {"--force", NULL, "Replace the results that the folder holds", NULL},
    OPTION_NO_PLOTS,
    OPTIONS_OF_WORK,
    {0},
};

const Command tune_command = {"tune",
                              "(CONFIG | --base FILE) --recall R",
                              0,
                              1,
                              "Find the fastest index and parameters that reach a target recall",
                              options,
                              run};
