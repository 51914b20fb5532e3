// A diff as JUnit's XML: a suite for each table and a case for each row. Only a row that is the
// same or better passes.
#include "harness/compare/formats.h"

#include "harness/support/markup.h"

static const char *const elements[JUDGEMENT_COUNT] = {
    [NOT_JUDGED] = "skipped", [UNDECIDED] = "skipped", [UNMEASURED] = "error", [WORSE] = "failure"};

static void add_attribute(Text *out, const char *name, const char *value) {
    text_add(out, " %s=\"", name);
    markup_add(out, value);
    text_add(out, "\"");
}

static void add_counts(Text *out, const DiffRow *rows, size_t count) {
    size_t tally[JUDGEMENT_COUNT] = {0};
    for (size_t i = 0; i < count; i++)
        tally[rows[i].judgement]++;
    text_add(out, " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"%zu\">\n", count,
             tally[WORSE], tally[UNMEASURED], tally[UNDECIDED] + tally[NOT_JUDGED]);
}

static char *sentence_of(const DiffRow *row, const MetricDiff *change) {
    Text sentence = {0};
    text_add(&sentence, "%s: %s, from %s to %s", change->column->metric,
             judgement_names[change->judgement], change_figure(row, change, false).text,
             change_figure(row, change, true).text);
    if (change->note)
        text_add(&sentence, " (%s)", change->note);
    return sentence.bytes;
}

static void add_case(Text *out, const DiffRow *row) {
    Text message = {0}, details = {0}; // the notable changes, and all of them
    text_add(&message, "%s", row->note ? row->note : "");
    markup_add(&details, message.bytes);
    for (size_t i = 0; i < row->change_count; i++) {
        char *sentence = sentence_of(row, &row->changes[i]);
        if (change_is_notable(&row->changes[i]))
            text_add(&message, "%s%s", message.length ? "; " : "", sentence);
        markup_add(&details, sentence);
        text_add(&details, "\n");
        free(sentence);
    }
    text_add(out, "    <testcase");
    add_attribute(out, "classname", row->caption);
    add_attribute(out, "name", json_text(diff_row_either(row), "method"));
    text_add(out, ">\n");
    if (elements[row->judgement]) {
        text_add(out, "      <%s", elements[row->judgement]);
        add_attribute(out, "message", message.bytes);
        text_add(out, "/>\n");
    }
    text_add(out, "      <system-out>%s</system-out>\n    </testcase>\n", details.bytes);
    free(message.bytes);
    free(details.bytes);
}

void diff_print_junit(const Diff *diff, Text *out) {
    text_add(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"anngrid\"");
    add_counts(out, diff->rows, diff->count);
    for (size_t first = 0, end; first < diff->count; first = end) {
        end = diff_table_end(diff, first);
        text_add(out, "  <testsuite");
        add_attribute(out, "name", diff->rows[first].caption);
        add_counts(out, diff->rows + first, end - first);
        for (size_t i = first; i < end; i++)
            add_case(out, &diff->rows[i]);
        text_add(out, "    <system-out>");
        for (size_t i = 0; i < diff->remarks.count; i++) {
            markup_add(out, diff->remarks.names[i]);
            text_add(out, "\n");
        }
        text_add(out, "</system-out>\n  </testsuite>\n");
    }
    text_add(out, "</testsuites>\n");
}
