#include "harness/cli/graph_table.h"

#include "harness/report/formats.h"

bool graph_table_is_named(const char *path) {
    return has_suffix(path, ".csv") || has_suffix(path, ".tsv");
}

Status graph_table_open(const char *path, const VertexNames *names, GraphTable *table,
                        Error *error) {
    *table = (GraphTable){path, names, .separator = path && has_suffix(path, ".csv") ? ',' : '\t'};
    return path ? output_open(path, &table->output, error) : STATUS_OK;
}

static void put(const GraphTable *table, char byte) {
    if (table->path)
        gzputc(table->output.stream, byte);
    else
        putchar_unlocked(byte);
}

static void start_cell(GraphTable *table) {
    if (table->in_row)
        put(table, table->separator);
    table->in_row = true;
}

void graph_table_add(GraphTable *table, const char *format, ...) {
    start_cell(table);
    va_list arguments;
    va_start(arguments, format);
    if (table->path)
        gzvprintf(table->output.stream, format, arguments);
    else
        vprintf(format, arguments);
    va_end(arguments);
}

void graph_table_add_vertex(GraphTable *table, size_t vertex) {
    IdText room;
    const char *name = vertex_name(table->names, vertex, &room);
    if (table->names->text) {
        table->name.length = 0;
        csv_add_text(&table->name, name);
        name = table->name.bytes;
    }
    start_cell(table);
    if (table->path)
        gzputs(table->output.stream, name);
    else
        fputs_unlocked(name, stdout);
}

void graph_table_end_row(GraphTable *table) {
    put(table, '\n');
    table->in_row = false;
}

Status graph_table_close(GraphTable *table, Error *error) {
    free(table->name.bytes);
    return table->path ? output_commit(&table->output, error) : STATUS_OK;
}
