// What the name of an edge list's column says about it.
#pragma once

#include "datasets/text/cells.h"

// In lower case, with only its letters and digits: "Node_1" is "node1".
typedef struct {
    char text[40];
} ColumnName;

ColumnName column_name_of(TextCell cell);

typedef enum {
    NAMES_OTHER,
    NAMES_INDEX,  // pandas' or R's numbers of the rows
    NAMES_KEY,    // such as id, which may number the edges or be one of their ends
    NAMES_VERTEX, // such as node, user_id or gene2
    NAMES_NOTE,   // such as label or timestamp, which is neither an end nor a weight
    NAMES_TIME,   // which may say when, or how long
    // Weights, in the order in which they are preferred:
    NAMES_WEIGHT,
    NAMES_DISTANCE,
    NAMES_COST,
    NAMES_AMOUNT, // such as value or count, which is the weight if no other column can be
} NameKind;

NameKind name_kind(const ColumnName *name);

// How surely two columns are an edge's source and target, the surest first.
typedef enum {
    PAIR_STANDARD, // source and target
    PAIR_OF_IDS,   // from_id and to_id
    PAIR_DIRECTED, // sender and receiver
    PAIR_NUMBERED, // node_1 and node_2, or score_1 and score_2
    PAIR_NONE,
} PairKind;

PairKind pair_kind(const ColumnName *from, const ColumnName *to);
