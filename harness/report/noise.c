#include "harness/report/noise.h"

#include "base/sort.h"
#include "harness/report/table.h"

#include <math.h>
#include <string.h>

#define TOTAL "total_ms" // the sum of a row's times

bool row_is_noisy(const cJSON *row, const char *metric) {
    return json_lists(row, "noisy", metric);
}

void row_mark_noisy(cJSON *row, const char *metric) {
    if (!cJSON_IsArray(json_get(row, "noisy")))
        json_set(row, "noisy", cJSON_CreateArray());
    if (!row_is_noisy(row, metric))
        cJSON_AddItemToArray(json_get(row, "noisy"), cJSON_CreateString(metric));
}

void row_forget_noise(cJSON *row) {
    cJSON_DeleteItemFromObjectCaseSensitive(row, "noisy");
    cJSON_DeleteItemFromObjectCaseSensitive(row, "spread");
}

// Other work only ever adds time, so the spread runs from the fastest sample. It ends at the upper
// quartile, since the median is safe from a few slow samples. Times too short to print have none.
static double spread_of(const cJSON *samples, const Column *column) {
    double *times = NULL, spread = NAN;
    size_t count = 0;
    for (const cJSON *sample = json_first(samples); sample; sample = sample->next)
        if (cJSON_IsNumber(sample) && isfinite(sample->valuedouble))
            APPEND(times, count, fmax(sample->valuedouble, pow(10, -column->decimals)));
    if (count > 1) {
        sort_doubles(times, count);
        spread = times[count - 1 - count / 4] / times[0] - 1;
    }
    free(times);
    return spread;
}

void row_note_noise(cJSON *row) {
    const Suite *suite = row_suite(row);
    for (const Column *column = suite->columns; column < suite->columns + suite->column_count;
         column++) {
        const double spread = spread_of(row_samples(row, column->metric), column);
        if (isfinite(spread))
            json_set_path(row, phrase("spread.%s", column->metric).text,
                          cJSON_CreateNumber(spread));
        if (spread > MOST_NOISE)
            row_mark_noisy(row, column->metric);
    }
}

const Column *row_main_time(const cJSON *row) {
    const Suite *suite = row_suite(row);
    const Column *time = NULL;
    for (size_t i = 0; i < suite->column_count; i++)
        if (row_samples(row, suite->columns[i].metric) && (!time || time->of_build))
            time = &suite->columns[i];
    return time;
}

// A total suffers from a noisy part that is large enough to matter.
static bool total_is_noisy(const cJSON *row) {
    const double least_share = 0.2;
    for (const cJSON *part = json_first(json_get(row, "noisy")); part; part = part->next)
        if (cJSON_IsString(part) &&
            row_metric(row, part->valuestring) > least_share * row_metric(row, TOTAL))
            return true;
    return false;
}

bool figure_is_noisy(const cJSON *row, const char *metric) {
    const Suite *suite = row_suite(row);
    const Column *figure = NULL, *build_time = NULL, *end = suite->columns + suite->column_count;
    for (const Column *column = suite->columns; column < end; column++) {
        if (strcmp(column->metric, metric) == 0)
            figure = column;
        if (column->of_build && row_samples(row, column->metric))
            build_time = column;
    }
    if (strcmp(metric, TOTAL) == 0)
        return total_is_noisy(row);
    if (!figure || !figure->derived || row_is_noisy(row, metric))
        return row_is_noisy(row, metric);
    const Column *source = figure->of_build ? build_time : row_main_time(row);
    return source && row_is_noisy(row, source->metric);
}

bool row_is_too_noisy_to_rank(const cJSON *row) {
    const Column *time = row_main_time(row);
    return time && row_is_noisy(row, time->metric);
}
