// Recall against speed, drawn in plain text for a terminal or a log.
#include "harness/tune/search.h"

#include <string.h>

enum { COLUMNS = 64, LINES = 12, LABEL_WIDTH = 11 };

typedef struct {
    double low, high;
} Span;

typedef struct {
    char marks[LINES][COLUMNS + 1];
    Span recall, speed;
} Chart;

// As in the plots: the distance from 1, on a log scale that still has a place for 1 itself.
static double log_scale(double recall) {
    return -log10(1.0001 - recall);
}

static void span_include(Span *span, double value) {
    *span = (Span){fmin(span->low, value), fmax(span->high, value)};
}

static size_t place_in(Span span, double value, size_t places) {
    const double share = span.high > span.low ? (value - span.low) / (span.high - span.low) : 0.5;
    return (size_t)lround(share * (double)(places - 1));
}

static bool is_drawn(const cJSON *row) {
    return row_is_ok(row) && isfinite(log(row_metric(row, "qps")));
}

static bool is_on_front(const Results *results, const cJSON *row) {
    for (size_t i = 0; i < results->count; i++)
        if (is_drawn(results->rows[i]) &&
            row_metric(results->rows[i], "recall") >= row_metric(row, "recall") &&
            row_metric(results->rows[i], "qps") > row_metric(row, "qps"))
            return false;
    return true;
}

// Of two marks in one place, the later in this list shows.
static void put(Chart *chart, const cJSON *row, char mark) {
    static const char order[] = " :.o*";
    char *place =
        &chart->marks[place_in(chart->speed, log(row_metric(row, "qps")), LINES)]
                     [place_in(chart->recall, log_scale(row_metric(row, "recall")), COLUMNS)];
    if (strchr(order, mark) > strchr(order, *place))
        *place = mark;
}

static void add_lines(const Chart *chart, Text *out) {
    text_add(out, "%*s\n", LABEL_WIDTH, "Queries/s");
    for (size_t line = LINES; line-- > 0;) {
        const double share = (double)line / (LINES - 1);
        const double speed = exp(chart->speed.low + share * (chart->speed.high - chart->speed.low));
        int length = COLUMNS;
        while (length > 0 && chart->marks[line][length - 1] == ' ')
            length--;
        const bool labelled = line == 0 || line == LINES / 2 || line == LINES - 1;
        text_add(out, "%*s |%.*s\n", LABEL_WIDTH, labelled ? phrase_grouped(speed, 0).text : "",
                 length, chart->marks[line]);
    }
}

static void add_axis(const Chart *chart, Text *out) {
    char rule[COLUMNS + 1] = {0};
    memset(rule, '-', COLUMNS);
    text_add(out, "%*s +%s\n%*s", LABEL_WIDTH, "", rule, LABEL_WIDTH, "Recall");
    enum { TICKS = 4, TICK_WIDTH = (COLUMNS - 1) / (TICKS - 1), DIGITS_WIDTH = 6 };
    for (int tick = 0; tick < TICKS; tick++) {
        const double scaled =
            chart->recall.low + (chart->recall.high - chart->recall.low) * tick / (TICKS - 1);
        text_add(out, "%*.4f", tick ? TICK_WIDTH : DIGITS_WIDTH + 1,
                 fmax(0, 1.0001 - pow(10, -scaled)));
    }
    text_add(out, "\n%*s  * winner   o Pareto front   . others   : target\n", LABEL_WIDTH, "");
}

void chart_add(const Results *results, double target, const cJSON *winner, Text *out) {
    Chart chart = {.recall = {log_scale(target), log_scale(target)},
                   .speed = {INFINITY, -INFINITY}};
    for (size_t i = 0; i < results->count; i++) {
        if (!is_drawn(results->rows[i]))
            continue;
        span_include(&chart.recall, log_scale(row_metric(results->rows[i], "recall")));
        span_include(&chart.speed, log(row_metric(results->rows[i], "qps")));
    }
    for (size_t line = 0; line < LINES; line++) {
        memset(chart.marks[line], ' ', COLUMNS);
        chart.marks[line][place_in(chart.recall, log_scale(target), COLUMNS)] = ':';
    }
    for (size_t i = 0; i < results->count; i++)
        if (is_drawn(results->rows[i]))
            put(&chart, results->rows[i], is_on_front(results, results->rows[i]) ? 'o' : '.');
    if (winner && is_drawn(winner))
        put(&chart, winner, '*');
    add_lines(&chart, out);
    add_axis(&chart, out);
}
