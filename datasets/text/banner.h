// The first line of a Matrix Market file, as in "%%MatrixMarket matrix coordinate real general".
#pragma once

#include "datasets/text/cells.h"

typedef enum { SYMMETRY_GENERAL, SYMMETRY_SYMMETRIC, SYMMETRY_SKEW } Symmetry;

typedef struct {
    bool dense;   // "array": the values alone, a column at a time
    bool pattern; // entries have no values
    Symmetry symmetry;
} Banner;

bool line_is_banner(Line line);

// Takes the line's words. Refuses complex values. The message does not name the file.
MUST_CHECK Status banner_parse(const TextCells *words, Banner *banner, Error *error);
