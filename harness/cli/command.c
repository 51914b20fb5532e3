#include "harness/cli/command.h"

#include "base/files.h"

#include <stdio.h>
#include <string.h>

static const Option universal_options[] = {
    {"--quiet", NULL, "Print no progress", NULL},
    {"--help", NULL, "Print this", NULL},
    {0},
};

static const Option *find_in(const Option *options, const char *flag) {
    while (options->flag && strcmp(options->flag, flag) != 0)
        options++;
    return options->flag ? options : NULL;
}

static Status find_option(const Command *command, const char *flag, const Option **option,
                          Error *error) {
    *option = find_in(command->options, flag);
    if (!*option)
        *option = find_in(universal_options, strcmp(flag, "-h") == 0 ? "--help" : flag);
    if (*option)
        return STATUS_OK;
    Suggestion suggestion = {.given = flag};
    for (const Option *known = command->options; known->flag; known++)
        suggestion_offer(&suggestion, known->flag);
    for (const Option *known = universal_options; known->flag; known++)
        suggestion_offer(&suggestion, known->flag);
    suggestion_explain(&suggestion, "option", error);
    return STATUS_BAD_INPUT;
}

bool option_overrides(const Option *option) {
    return option->key || strcmp(option->flag, "--set") == 0;
}

Status overrides_add(Overrides *overrides, const GivenOption *given, Error *error) {
    const char *flag = given->option->flag, *key = given->option->key, *value = given->value;
    const size_t key_length = strcspn(value, "=");
    if (!key && (key_length == 0 || !value[key_length]))
        return FAIL(error, STATUS_BAD_INPUT, "%s %.200s: write KEY=VALUE, as in %s nprobe=[4,16]",
                    flag, value, flag);
    const Override override = {
        formatted("%s %s", flag, value),
        key ? formatted("%s", key) : formatted("%.*s", (int)key_length, value),
        key ? value : value + key_length + 1,
    };
    APPEND(overrides->items, overrides->count, override);
    return STATUS_OK;
}

void overrides_destroy(Overrides *overrides) {
    for (size_t i = 0; i < overrides->count; i++) {
        free(overrides->items[i].flag);
        free(overrides->items[i].key);
    }
    free(overrides->items);
}

static Status add_option(const Option *option, const char *value, Arguments *arguments,
                         Error *error) {
    const GivenOption given = {option, value};
    APPEND(arguments->options, arguments->option_count, given);
    return option_overrides(option) ? overrides_add(&arguments->overrides, &given, error)
                                    : STATUS_OK;
}

// Takes --flag VALUE, --flag=VALUE, -k VALUE and -kVALUE, and moves past them.
static Status parse_option(const Command *command, char *const **words, Arguments *arguments,
                           Error *error) {
    const char *word = *(*words)++;
    const size_t length = word[1] == '-' ? strcspn(word, "=") : 2;
    const char *value = word[length] ? word + length + (word[length] == '=') : NULL;
    char *flag = formatted("%.*s", (int)length, word);
    const Option *option = NULL;
    const Status status = find_option(command, flag, &option, error);
    free(flag);
    TRY(status);
    if (!option->value)
        return value ? FAIL(error, STATUS_BAD_INPUT, "%s takes no value; remove it", option->flag)
                     : add_option(option, "", arguments, error);
    if (!value && **words && strncmp(**words, "--", 2) != 0)
        value = *(*words)++;
    if (!value || !*value)
        return FAIL(error, STATUS_BAD_INPUT, "%s needs a value; write %s %s", option->flag,
                    option->flag, option->value);
    return add_option(option, value, arguments, error);
}

Status arguments_parse(const Command *command, char *const *words, Arguments *arguments,
                       Error *error) {
    *arguments = (Arguments){0};
    for (bool only_operands = false; *words;) {
        if (only_operands || (*words)[0] != '-' || !(*words)[1]) {
            APPEND(arguments->operands, arguments->operand_count, *words++);
        } else if (strcmp(*words, "--") == 0) {
            only_operands = true;
            words++;
        } else {
            TRY(parse_option(command, &words, arguments, error));
        }
    }
    if (argument(arguments, "--help"))
        return STATUS_OK;
    if (arguments->operand_count > command->most_operands)
        return FAIL(error, STATUS_BAD_INPUT,
                    "\"%.200s\" is one argument too many; usage: anngrid %s %s",
                    arguments->operands[command->most_operands], command->name, command->operands);
    if (arguments->operand_count < command->least_operands)
        return FAIL(error, STATUS_BAD_INPUT, "an argument is missing; usage: anngrid %s %s",
                    command->name, command->operands);
    return STATUS_OK;
}

void arguments_destroy(Arguments *arguments) {
    overrides_destroy(&arguments->overrides);
    free(arguments->operands);
    free(arguments->options);
}

const char *argument(const Arguments *arguments, const char *flag) {
    for (size_t i = arguments->option_count; i-- > 0;)
        if (strcmp(arguments->options[i].option->flag, flag) == 0)
            return arguments->options[i].value;
    return NULL;
}

Status argument_positive(const Arguments *arguments, const char *flag, double most,
                         const char *expected, double *number, Error *error) {
    const char *text = argument(arguments, flag);
    if (!text)
        return STATUS_OK;
    char *end = NULL;
    *number = strtod(text, &end);
    if (*end || !(*number > 0 && *number <= most))
        return FAIL(error, STATUS_BAD_INPUT, "%s takes %s, not \"%.200s\"", flag, expected, text);
    return STATUS_OK;
}

bool arguments_give(const Arguments *arguments, const char *name) {
    for (size_t i = arguments->overrides.count; i-- > 0;) {
        const Override *override = &arguments->overrides.items[i];
        const char *dot = strchr(override->key, '.');
        if (strcmp(dot ? dot + 1 : override->key, name) == 0)
            return strcmp(override->value, "auto") != 0;
    }
    return false;
}

Status arguments_check_files(const Arguments *arguments, const char *const *output_flags,
                             const char *const *inputs, Error *error) {
    for (const char *const *flag = output_flags; *flag; flag++) {
        const char *path = argument(arguments, *flag);
        for (const char *const *input = inputs; path && *input; input++)
            if (same_file(path, *input))
                return FAIL(error, STATUS_BAD_INPUT,
                            "%s would overwrite the input %s; choose another name", *flag, *input);
        for (const char *const *other = flag + 1; path && *other; other++)
            if (argument(arguments, *other) && same_file(path, argument(arguments, *other)))
                return FAIL(error, STATUS_BAD_INPUT,
                            "%s and %s both name %s; give each its own file", *flag, *other, path);
    }
    return STATUS_OK;
}

Status arguments_choose_folder(const Arguments *arguments, FolderChoice *choice, Error *error) {
    *choice = (FolderChoice){argument(arguments, "--out"), argument(arguments, "--resume") != NULL,
                             argument(arguments, "--force") != NULL};
    if (choice->resume && choice->force)
        return FAIL(error, STATUS_BAD_INPUT,
                    "--resume keeps a folder's rows and --force replaces them; give one");
    return STATUS_OK;
}

static void print_options(const Option *options) {
    for (; options->flag; options++)
        printf("  %s %-*s %s\n", options->flag, (int)(20 - strlen(options->flag)),
               options->value ? options->value : "", options->help);
}

void command_print_help(const Command *command) {
    printf("Usage: anngrid %s %s\n\n%s.\n\n", command->name, command->operands, command->help);
    print_options(command->options);
    print_options(universal_options);
}
