#include "harness/cli/command.h"

#include "base/files.h"

#include <stdio.h>
#include <string.h>

static const Option universal_options[] = {
    {"--quiet", NULL, "Print no progress", NULL},
    {"--help", NULL, "Print this help", NULL},
    {0},
};

static Status find_option(const Command *command, const char *flag, const Option **option,
                          Error *error) {
    Suggestion suggestion = {.given = strcmp(flag, "-h") == 0 ? "--help" : flag};
    const Option *const lists[] = {command->options, universal_options};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        for (*option = lists[i]; (*option)->flag; ++*option)
            if (suggestion_offer(&suggestion, (*option)->flag))
                return STATUS_OK;
    return suggestion_explain(&suggestion, "option", error);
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

// A value is JSON or plain text, so a text may stand in quotes, and one value in a list.
static OptionList as_option_list(const Overrides *overrides) {
    const char **texts = must_allocate(overrides->count + 1, sizeof *texts);
    const char **flags = must_allocate(overrides->count, sizeof *flags);
    for (size_t i = 0; i < overrides->count; i++) {
        const Override *override = &overrides->items[i];
        cJSON *json = cJSON_ParseWithOpts(override->value, NULL, true);
        const cJSON *only =
            cJSON_IsArray(json) && cJSON_GetArraySize(json) == 1 ? json->child : NULL;
        char *value = only || cJSON_IsString(json) ? json_value_text(only ? only : json) : NULL;
        texts[i] = formatted("%s=%s", override->key, value ? value : override->value);
        flags[i] = override->flag;
        free(value);
        cJSON_Delete(json);
    }
    return (OptionList){texts, .flags = flags};
}

Status arguments_parse(const Command *command, char *const *words, Arguments *arguments,
                       Error *error) {
    *arguments = (Arguments){.command = command};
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
    arguments->params = as_option_list(&arguments->overrides);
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
    for (const char *const *text = arguments->params.texts; text && *text; text++)
        free((char *)*text);
    free((void *)arguments->params.texts);
    free((void *)arguments->params.flags);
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

static Status check_not_input(const char *flag, const char *path, const char *input, Error *error) {
    if (path && input && same_file(path, input))
        return FAIL(error, STATUS_BAD_INPUT, "%s would overwrite the input %s; choose another name",
                    flag, input);
    return STATUS_OK;
}

Status arguments_check_files(const Arguments *arguments, const char *const *outputs,
                             const char *const *inputs, Error *error) {
    for (const char *const *flag = outputs; *flag; flag++) {
        const char *path = argument(arguments, *flag);
        for (size_t i = 0; i < arguments->operand_count; i++)
            TRY(check_not_input(*flag, path, arguments->operands[i], error));
        for (const char *const *input = inputs; *input; input++)
            TRY(check_not_input(*flag, path, argument(arguments, *input), error));
        for (const char *const *other = flag + 1; path && *other; other++)
            if (argument(arguments, *other) && same_file(path, argument(arguments, *other)))
                return FAIL(error, STATUS_BAD_INPUT,
                            "%s and %s both name %s; give each its own file", *flag, *other, path);
    }
    return STATUS_OK;
}

Status arguments_check_array(const Arguments *arguments, const char *flag, char kind,
                             Error *error) {
    const char *path = argument(arguments, flag);
    return path ? array_check_writable(path, kind, error) : STATUS_OK;
}

Status arguments_write_array(const Arguments *arguments, const char *flag, TableNames names,
                             char kind, const void *values, size_t rows, size_t dim, Error *error) {
    const char *path = argument(arguments, flag);
    return path ? array_write_named(path, names, kind, values, rows, dim, error) : STATUS_OK;
}

Status arguments_choose_folder(const Arguments *arguments, FolderChoice *choice, Error *error) {
    *choice = (FolderChoice){argument(arguments, "--out"), argument(arguments, "--resume") != NULL,
                             argument(arguments, "--force") != NULL};
    if (choice->resume && choice->force)
        return FAIL(error, STATUS_BAD_INPUT,
                    "--resume keeps a folder's rows and --force replaces them; give one");
    return STATUS_OK;
}

static int option_width(const Option *option) {
    return (int)(strlen(option->flag) + 1 + (option->value ? strlen(option->value) : 0));
}

void command_print_help(const Command *command) {
    printf("Usage: anngrid %s %s\n\n%s.\n\n", command->name, command->operands, command->help);
    const Option *const lists[] = {command->options, universal_options};
    int width = 0;
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        for (const Option *option = lists[i]; option->flag; option++)
            width = option_width(option) > width ? option_width(option) : width;
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        for (const Option *option = lists[i]; option->flag; option++)
            printf("  %s %s%*s  %s\n", option->flag, option->value ? option->value : "",
                   width - option_width(option), "", option->help);
}
