// The line of one edge.
#pragma once

#include "datasets/graph/edge_text.h"

typedef struct {
    uint64_t from, to;
    float weight; // left alone where the file has none
} FileEdge;

MUST_CHECK Status edge_parse(EdgeText *text, Line line, FileEdge *edge, Error *error);

// Several times quicker, for a faultless line of bare numbers at the start of a string. Returns its
// length with its line break, or 0 to leave it to edge_parse().
size_t edge_parse_plain(const EdgeText *text, const char *start, FileEdge *edge);

// Whether the cell is all digits, and no more than MOST_FILE_ID.
bool cell_to_count(Cell cell, uint64_t *count);
