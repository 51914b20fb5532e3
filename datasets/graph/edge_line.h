// The line of one edge, and the entries of a dense matrix.
#pragma once

#include "datasets/graph/edge_text.h"

#define IS_ONE_OF(cell, ...) cell_is_one_of(cell, (const char *const[]){__VA_ARGS__, NULL})

#define ADJACENCY_LISTS "Adjacency lists, as METIS and write_adjlist give, are not read"

typedef struct {
    uint64_t from, to;
    float weight; // left alone where the file has none
    bool mutual;
} FileEdge;

static inline bool is_digit(char c) {
    return (unsigned)(c - '0') < 10;
}

static inline bool is_in_range(const EdgeText *text, size_t end, uint64_t id) {
    return id >= text->first_id && id <= text->last_ids[end];
}

// Weights are compared by their bits, so -0 has to become 0.
static inline bool to_weight(double value, float *weight) {
    *weight = fabsf((float)value);
    return value >= 0 && isfinite(*weight);
}

MUST_CHECK Status edge_parse(EdgeText *text, Line line, FileEdge *edge, Error *error);

// Several times quicker, if the next line is faultless and has bare ids. Returns its
// length with its line break, or 0 to leave it to edge_parse().
size_t edge_parse_plain(const EdgeText *text, FileEdge *edge);

MUST_CHECK Status matrix_next_edge(EdgeText *text, FileEdge *edge, bool *found, Error *error);

// Whether the cell is all digits, and no more than MOST_FILE_ID.
bool cell_to_count(TextCell cell, uint64_t *count);

// Takes 3.0 and 1e+05 too. The message does not name the file.
MUST_CHECK Status cell_to_id(TextCell cell, uint64_t *id, Error *error);

// Whether it is digits that start with a 0, as in a postcode, and not that 0 alone.
bool has_leading_zero(TextCell cell);

// Whether it says Directed or Undirected as Gephi does, or true or false for "directed".
bool cell_to_direction(TextCell cell, bool *mutual);

// Of the line that was last read. `column` counts from 1, or is 0.
MUST_CHECK Status cell_to_weight(const EdgeText *text, TextCell cell, size_t column, float *weight,
                                 Error *error);

// Cuts NetworkX's {'key': value} off the end of a line, and returns it; or an empty cell.
TextCell cut_attributes(Line *line);

// Whether the attributes have the key.
bool find_attribute(TextCell attributes, const char *key, TextCell *value);

bool has_numeric_attribute(TextCell attributes);
