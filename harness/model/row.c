#include "harness/model/row.h"

#include "base/decoder.h"
#include "base/files.h"
#include "harness/model/suite.h"
#include "harness/support/console.h"

#include <string.h>

static Status check_row(const cJSON *row, Error *error) {
    static const char *const statuses[] = {"ok", "skipped", "failed", "wrong", NULL};
    if (json_number(row, "format") > ROW_FORMAT)
        return FAIL(error, STATUS_BAD_INPUT,
                    "the row has format %g, and this anngrid reads up to %d; upgrade it",
                    json_number(row, "format"), ROW_FORMAT);
    if (json_number(row, "format") != ROW_FORMAT || !*json_text(row, "method") ||
        name_index(statuses, json_text(row, "status")) < 0)
        return FAIL(error, STATUS_BAD_INPUT,
                    "not a row of results, which is one line of JSON with a format, a method and a "
                    "status; give a run's folder, or mend or remove the line");
    const Suite *suite = NULL;
    return suite_find(json_text(row, "suite"), &suite, error);
}

static Status read_lines(const char *path, char *text, size_t size, Results *results,
                         Error *error) {
    char *end = text + size;
    for (char *at = text; at < end; at++)
        if (at[0] == '\r' && at[1] != '\n')
            *at = '\n';
    size_t number = 1;
    for (char *line = text, *line_end; line < end; line = line_end + 1, number++) {
        line_end = memchr(line, '\n', (size_t)(end - line));
        line_end = line_end ? line_end : end;
        *line_end = '\0';
        if (line + strspn(line, " \t\r") == line_end)
            continue;
        cJSON *row = cJSON_ParseWithOpts(line, NULL, true);
        if (!row && line_end == end && (*line == '{' || *line == '\0')) {
            console_warn("%s, line %zu: dropping a last row that was cut off", path, number);
            break;
        }
        APPEND(results->rows, results->count, row);
        if (check_row(row, error) != STATUS_OK) {
            error_prefix(error, "%s, line %zu: ", path, number);
            return STATUS_BAD_INPUT;
        }
    }
    return STATUS_OK;
}

Status results_read(const char *path, Results *results, Error *error) {
    const Path inside = path_join(path, RESULTS_FILE);
    const char *file = folder_exists(path) ? inside.text : path;
    char *text = NULL;
    size_t size = 0;
    TRY(file_read(file, SIZE_MAX, &text, &size, error));
    Status status = decode_whole(file, &text, &size, error);
    if (status == STATUS_OK)
        status = read_lines(file, text, size, results, error);
    free(text);
    return status;
}

void results_destroy(Results *results) {
    for (size_t i = 0; i < results->count; i++)
        cJSON_Delete(results->rows[i]);
    free(results->rows);
    *results = (Results){0};
}

void row_add_line(Text *lines, const cJSON *row) {
    char *line = cJSON_PrintUnformatted(row);
    text_add(lines, "%s\n", line);
    free(line);
}

const cJSON *row_samples(const cJSON *row, const char *metric) {
    const cJSON *samples = json_get(json_get(row, "samples"), metric);
    return cJSON_IsArray(samples) ? samples : NULL;
}

size_t results_count_bad(const Results *results) {
    size_t count = 0;
    for (size_t i = 0; i < results->count; i++)
        count += !row_is_ok(results->rows[i]) && !row_is_skipped(results->rows[i]);
    return count;
}
