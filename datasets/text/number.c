#include "datasets/text/number.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TYPESET_MINUS "\u2212"
#define MOST_TO_EXTEND (UINT64_MAX / 10 - 1)
#define MOST_EXACT_DIGITS ((uint64_t)1 << 53)

enum { MOST_EXACT_POWER = 22, MOST_EXPONENT = 100000000 };

// digits x 10^power
typedef struct {
    uint64_t digits;
    long power;
} Decimal;

static inline bool is_digit(const char *at, const char *end) {
    return at < end && (unsigned)(*at - '0') < 10;
}

static inline const char *take_sign(const char *at, const char *end, bool *negative) {
    const size_t typeset = strlen(TYPESET_MINUS);
    if ((size_t)(end - at) >= typeset && memcmp(at, TYPESET_MINUS, typeset) == 0) {
        *negative = true;
        return at + typeset;
    }
    *negative = at < end && *at == '-';
    return at + (*negative || (at < end && *at == '+'));
}

// Digits past the nineteenth are too fine to matter, and only keep their place.
static inline const char *take_digits(const char *at, const char *end, bool fraction,
                                      Decimal *decimal) {
    for (; is_digit(at, end); at++) {
        const bool kept = decimal->digits <= MOST_TO_EXTEND;
        if (kept)
            decimal->digits = 10 * decimal->digits + (uint64_t)(*at - '0');
        decimal->power += !kept - fraction;
    }
    return at;
}

// NULL if there are no digits.
static const char *take_exponent(const char *at, const char *end, Decimal *decimal) {
    bool negative = false;
    at = take_sign(at, end, &negative);
    if (!is_digit(at, end))
        return NULL;
    long exponent = 0;
    for (; is_digit(at, end); at++)
        if (exponent < MOST_EXPONENT)
            exponent = 10 * exponent + (*at - '0');
    decimal->power += negative ? -exponent : exponent;
    return at;
}

// Whether an error of a few units in the last place could change how this rounds to float32.
static bool is_nearly_a_tie(double value) {
    enum { DROPPED_BITS = 52 - 23, MARGIN = 4 };
    const uint64_t half = (uint64_t)1 << (DROPPED_BITS - 1);
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits % (2 * half) + MARGIN - half <= 2 * (uint64_t)MARGIN;
}

// One multiplication or division by an exact power of ten serves nearly always, and is several
// times quicker than strtod().
static double decimal_value(Decimal decimal) {
    static const double powers[MOST_EXACT_POWER + 1] = {
        1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
        1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    // numpy writes the id 7 as 7.000000000000000000e+00, and it has to come out whole.
    while (decimal.digits > MOST_EXACT_DIGITS && decimal.digits % 10 == 0) {
        decimal.digits /= 10;
        decimal.power++;
    }
    if (labs(decimal.power) <= MOST_EXACT_POWER) {
        const double digits = (double)decimal.digits, power = powers[labs(decimal.power)];
        const double value = decimal.power < 0 ? digits / power : digits * power;
        if (!is_nearly_a_tie(value))
            return value;
    }
    char plain[64]; // without a decimal mark, no locale reads it differently
    snprintf(plain, sizeof plain, "%" PRIu64 "e%ld", decimal.digits, decimal.power);
    return strtod(plain, NULL);
}

static inline bool parse_plain(const char *start, const char *end, Number *number) {
    Decimal decimal = {0};
    bool negative = false;
    const char *first = take_sign(start, end, &negative);
    const char *at = take_digits(first, end, false, &decimal);
    number->whole = at == end;
    number->mark = 0;
    if (at < end && (*at == '.' || (*at == ',' && is_digit(at + 1, end)))) {
        number->mark = *at;
        at = take_digits(at + 1, end, true, &decimal);
    }
    if (at - first == (number->mark != 0))
        return false;
    // Fortran writes a double as 1.5D+00.
    if (at < end && (*at == 'e' || *at == 'E' || (*at == 'D' && number->mark)))
        at = take_exponent(at + 1, end, &decimal);
    if (at != end)
        return false;
    const double magnitude = decimal_value(decimal);
    number->value = negative ? -magnitude : magnitude;
    return true;
}

// The bytes of the thousands separator at `at`, if three digits follow it, or else 0.
static size_t group_mark_length(const char *at, const char *end) {
    static const char *const marks[] = {",", ".", " ", "'", "\u2019", "\u00a0", "\u202f", "\xa0"};
    for (size_t i = 0; i < sizeof marks / sizeof *marks; i++) {
        const size_t length = strlen(marks[i]);
        if ((size_t)(end - at) >= length + 3 && memcmp(at, marks[i], length) == 0 &&
            strspn(at + length, "0123456789") == 3)
            return length;
    }
    return 0;
}

// Copies a number like 1,234.5 without its thousands separator, whose first byte is returned; or 0.
static char parse_grouped(const char *start, const char *end, Ungrouped *plain, Number *number) {
    const char *first = take_sign(start, end, &(bool){false});
    const char *group = take_digits(first, end, false, &(Decimal){0}), *at = group;
    const size_t mark = group_mark_length(group, end);
    if (!mark || group == first || group - first > 3 || *first == '0' ||
        (size_t)(end - start) > sizeof plain->text)
        return 0;
    char *to = mempcpy(plain->text, start, (size_t)(group - start));
    for (; group_mark_length(at, end) == mark && memcmp(at, group, mark) == 0; at += mark + 3)
        to = mempcpy(to, at + mark, 3);
    to = mempcpy(to, at, (size_t)(end - at));
    *to = '\0';
    return parse_plain(plain->text, to, number) && number->mark != *group ? *group : '\0';
}

bool number_ungroup(const char *start, const char *end, char decimal, Ungrouped *plain) {
    Number number;
    const char group = parse_grouped(start, end, plain, &number);
    return group && group != decimal && (!number.mark || number.mark == decimal);
}

// A space may be a separator, and so may a point or a comma where no fraction follows.
bool number_parse(const char *start, const char *end, Number *number) {
    if (parse_plain(start, end, number))
        return true;
    Ungrouped plain;
    const char group = parse_grouped(start, end, &plain, number);
    return group && group != ' ' && (number->mark || !strchr(",.", group));
}
