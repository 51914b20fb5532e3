#include "datasets/text/banner.h"

#include <string.h>

#define WORD_IS(index, ...)                                                                        \
    cell_is_one_of(cells_at(words, index), (const char *const[]){__VA_ARGS__, NULL})

// Some collections write the banner with a single %.
bool line_is_banner(Line line) {
    const char *first = line.start + strspn(line.start, " \t");
    const size_t signs = strspn(first, "%");
    return (signs == 1 || signs == 2) &&
           strncasecmp(first + signs, "MatrixMarket", strlen("MatrixMarket")) == 0;
}

Status banner_parse(const TextCells *words, Banner *banner, Error *error) {
    if (WORD_IS(3, "complex"))
        return FAIL(error, STATUS_BAD_INPUT,
                    "complex values are not read; save their magnitudes, or a pattern");
    // A hermitian matrix of real values is symmetric.
    *banner = (Banner){.dense = WORD_IS(2, "array"),
                       .pattern = WORD_IS(3, "pattern"),
                       .symmetry = WORD_IS(4, "symmetric", "hermitian") ? SYMMETRY_SYMMETRIC
                                   : WORD_IS(4, "skew-symmetric")       ? SYMMETRY_SKEW
                                                                        : SYMMETRY_GENERAL};
    const bool has_values = WORD_IS(3, "real", "double", "integer", "unsigned-integer");
    if (words->count == 5 && WORD_IS(0, "%%matrixmarket", "%matrixmarket") &&
        WORD_IS(1, "matrix") &&
        (banner->dense ? has_values
                       : WORD_IS(2, "coordinate") && (has_values || banner->pattern)) &&
        (banner->symmetry != SYMMETRY_GENERAL || WORD_IS(4, "general")))
        return STATUS_OK;
    return FAIL(error, STATUS_BAD_INPUT,
                "not a Matrix Market banner; start with \"%%%%MatrixMarket matrix coordinate\", "
                "then real, integer or pattern, and then general or symmetric");
}
