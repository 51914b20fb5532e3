// Decimal numbers, read in the same way under every locale.
#pragma once

#include <stdbool.h>

typedef struct {
    double value; // rounds to the same float32 as the nearest double does
    char mark;    // '.', ',', or 0 for none
    bool whole;   // written with neither a mark nor an exponent
} Number;

// False unless all of the text is one number. Words such as "nan" and "inf" are none.
// The text must not be followed by a digit.
bool number_parse(const char *start, const char *end, Number *number);

typedef struct {
    char text[64];
} Ungrouped;

// False unless the text is a number with its thousands grouped, as 1,234 is where `decimal` is '.'.
bool number_ungroup(const char *start, const char *end, char decimal, Ungrouped *plain);
