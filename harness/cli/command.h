// A command of the anngrid program, and its parsed command line.
#pragma once

#include "base/options.h"
#include "datasets/write.h"
#include "harness/config/override.h"
#include "harness/run/run_folder.h"

typedef struct {
    const char *flag;  // "--out", or "-k"
    const char *value; // its name in the help, or NULL if the flag takes none
    const char *help;
    const char *key; // the flag is short for --set KEY=VALUE; or NULL
} Option;

// clang-format off
#define OPTION_SET                                                                                 \
    {"--set", "KEY=VALUE",                                                                         \
     "Set a parameter, as JSON or plain text; `anngrid params` lists the keys",                    \
     NULL}
#define OPTION_SAMPLE                                                                              \
    {"--sample", "N",                                                                              \
     "In the modes self and extract, measure recall and exhaustive search on only N points",       \
     "sample"}
#define DEVICE_NAMES_HELP "cpu, opencl, opencl:N, opencl:N,M, opencl:all or auto"
#define OPTION_DEVICE {"--device", "NAME", DEVICE_NAMES_HELP, "device"}
#define OPTION_NO_PLOTS {"--no-plots", NULL, "Draw no plots, and save no gnuplot scripts", NULL}
#define OPTION_THREADS                                                                             \
    {"--threads", "N", "CPU threads (default: every core, or the CPU quota)", "threads"}
#define OPTION_ISA                                                                                 \
    {"--isa", "NAME", "The highest instruction set to use: plain, avx2, avx512 or neon", "isa"}
// clang-format on
#define OPTIONS_OF_WORK OPTION_SET, OPTION_DEVICE, OPTION_THREADS, OPTION_ISA

typedef struct {
    const Option *option;
    const char *value;
} GivenOption;

typedef struct Command Command;

typedef struct {
    const Command *command;
    const char **operands;
    GivenOption *options;
    size_t operand_count, option_count;
    // What --set and the flags that are short for it say: to change a config, and for a command
    // that has none.
    Overrides overrides;
    OptionList params;
} Arguments;

struct Command {
    const char *name;
    const char *operands; // as the usage line shows them
    size_t least_operands, most_operands;
    const char *help;
    const Option *options; // ends with a NULL flag; --quiet and --help need not be listed

    // STATUS_BAD_INPUT and STATUS_UNSUPPORTED end the program with 2, STATUS_UNDECIDED with 3, and
    // other failures with 1.
    Status (*run)(const Arguments *arguments, Error *error);
};

extern const Command run_command, report_command, compare_command, gate_command, reproduce_command,
    tune_command, generate_command, convert_command, knn_command, devices_command, selftest_command,
    params_command, cluster_command, graph_command;

// The command that the word after `cluster` names. `word` may be NULL.
MUST_CHECK Status cluster_find_action(const char *word, const Command **action, Error *error);

// `words` are those after the command's name, and end with NULL.
MUST_CHECK Status arguments_parse(const Command *command, char *const *words, Arguments *arguments,
                                  Error *error);
void arguments_destroy(Arguments *arguments);

// The flag's last value, "" for a flag that takes none, or NULL if it was not given.
const char *argument(const Arguments *arguments, const char *flag);

// Leaves `*number` as it is if the flag was not given. `expected` describes a good value.
MUST_CHECK Status argument_positive(const Arguments *arguments, const char *flag, double most,
                                    const char *expected, double *number, Error *error);

// Whether it is --set, or short for it.
bool option_overrides(const Option *option);

// Adds what such an option says, or any other whose value is KEY=VALUE.
MUST_CHECK Status overrides_add(Overrides *overrides, const GivenOption *given, Error *error);
void overrides_destroy(Overrides *overrides);

#define OPTION_FLAGS(...) ((const char *const[]){__VA_ARGS__, NULL})

// Refuses a file that two of the `outputs` name, or that is also an operand or named by one of the
// `inputs`. Both are OPTION_FLAGS.
MUST_CHECK Status arguments_check_files(const Arguments *arguments, const char *const *outputs,
                                        const char *const *inputs, Error *error);

// If the flag was given, these check that its file could take an array of this kind, and write one.
MUST_CHECK Status arguments_check_array(const Arguments *arguments, const char *flag, char kind,
                                        Error *error);
MUST_CHECK Status arguments_write_array(const Arguments *arguments, const char *flag,
                                        TableNames names, char kind, const void *values,
                                        size_t rows, size_t dim, Error *error);

// Reads --out, --resume and --force.
MUST_CHECK Status arguments_choose_folder(const Arguments *arguments, FolderChoice *choice,
                                          Error *error);

void command_print_help(const Command *command);
