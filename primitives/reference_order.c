// The reference loops of sorting and searching. Sorting the input again would take longer than the
// whole measurement, so a sorted result is checked against the definition of its order instead.
#include "primitives/reference.h"

#include "base/memory.h"
#include "base/random.h"

#include <math.h>
#include <string.h>

static double found_at(const Checker *checker, size_t place) {
    return place < checker->found->count ? array_get(checker->found, place) : NAN;
}

// Equal values are ordered by their index.
static bool comes_before(const Array *values, size_t a, size_t b) {
    return array_get(values, a) < array_get(values, b) ||
           (array_get(values, a) == array_get(values, b) && a < b);
}

// Indices that are in range and in strictly ascending order of (value, index) are all different, so
// they are a permutation.
void reference_grade(const PrimitiveCall *call, Checker *checker) {
    for (size_t i = 0, last = 0; i < call->x.count; i++) {
        const double place = found_at(checker, i);
        const bool fits = place >= 0 && place < (double)call->x.count &&
                          (i == 0 || comes_before(&call->x, last, (size_t)place));
        last = fits ? (size_t)place : last;
        expect(checker, fits ? floor(place) : NAN);
    }
}

void reference_group(const PrimitiveCall *call, Checker *checker) {
    reference_grade(call, checker);
    for (size_t group = 0, start = 0; group <= call->bound; group++) {
        while (!checker->wrong && start < call->x.count &&
               array_get(&call->x, (size_t)found_at(checker, start)) < (double)group)
            start++;
        expect(checker, (double)start);
    }
}

static uint64_t hash_of(double value) {
    Random random = {0};
    value += 0; // which makes -0 the same as 0
    memcpy(&random.state, &value, sizeof value);
    return random_next(&random);
}

// The result must ascend, and its values' hashes must have the same sum as the argument's.
void reference_sort(const PrimitiveCall *call, Checker *checker) {
    uint64_t difference = 0;
    for (size_t i = 0; i < call->x.count; i++)
        difference += hash_of(array_get(&call->x, i)) - hash_of(found_at(checker, i));
    for (size_t i = 0; i < call->x.count; i++) {
        const bool fits =
            i == 0 ? difference == 0 : found_at(checker, i - 1) <= found_at(checker, i);
        expect(checker, fits ? found_at(checker, i) : NAN);
    }
}

typedef struct {
    double value;
    size_t number; // from 1; 0 in an empty entry
} DictionaryEntry;

typedef struct {
    DictionaryEntry *entries;
    size_t size;
} Dictionary;

static bool dictionary_create(size_t most, Dictionary *dictionary, Checker *checker) {
    dictionary->size = power_of_two_above(2 * most);
    checker->out_of_memory =
        ALLOCATE(dictionary->entries, dictionary->size, &(Error){0}) != STATUS_OK;
    return !checker->out_of_memory;
}

static DictionaryEntry *entry_of(const Dictionary *dictionary, double value) {
    for (size_t place = hash_of(value);; place++) {
        DictionaryEntry *entry = dictionary->entries + (place & (dictionary->size - 1));
        if (entry->number == 0 || entry->value == value)
            return entry;
    }
}

static void expect_places(const PrimitiveCall *call, bool as_bits, Checker *checker) {
    Dictionary places;
    if (!dictionary_create(call->y.count, &places, checker))
        return;
    for (size_t i = call->y.count; i-- > 0;)
        *entry_of(&places, array_get(&call->y, i)) =
            (DictionaryEntry){array_get(&call->y, i), i + 1};
    for (size_t i = 0; i < call->x.count; i++) {
        const size_t number = entry_of(&places, array_get(&call->x, i))->number;
        expect(checker, (double)(as_bits ? number > 0 : number > 0 ? number - 1 : call->y.count));
    }
    free(places.entries);
}

void reference_member(const PrimitiveCall *call, Checker *checker) {
    expect_places(call, true, checker);
}

void reference_index_of(const PrimitiveCall *call, Checker *checker) {
    expect_places(call, false, checker);
}

static void expect_classes(const PrimitiveCall *call, bool only_first_values, Checker *checker) {
    Dictionary classes;
    if (!dictionary_create(min_size(call->x.count, call->bound), &classes, checker))
        return;
    for (size_t i = 0, count = 0; i < call->x.count; i++) {
        DictionaryEntry *entry = entry_of(&classes, array_get(&call->x, i));
        const bool first = entry->number == 0;
        if (first)
            *entry = (DictionaryEntry){array_get(&call->x, i), ++count};
        if (first || !only_first_values)
            expect(checker, only_first_values ? entry->value : (double)(entry->number - 1));
    }
    free(classes.entries);
}

void reference_deduplicate(const PrimitiveCall *call, Checker *checker) {
    expect_classes(call, true, checker);
}

void reference_classify(const PrimitiveCall *call, Checker *checker) {
    expect_classes(call, false, checker);
}

// A value's bin lies between a bound that is below it and one that is not.
void reference_bins(const PrimitiveCall *call, Checker *checker) {
    const double bounds = (double)call->y.count;
    for (size_t i = 0; i < call->x.count; i++) {
        const double value = array_get(&call->x, i), bin = floor(found_at(checker, i));
        const bool fits = bin >= 0 && bin <= bounds &&
                          (bin == 0 || array_get(&call->y, (size_t)bin - 1) < value) &&
                          (bin == bounds || value <= array_get(&call->y, (size_t)bin));
        expect(checker, fits ? bin : NAN);
    }
}

// Keeps the least k so far in order.
static void expect_least(const Array *values, size_t first, size_t count, size_t k,
                         Checker *checker) {
    size_t least[MAX_K + 1] = {0};
    for (size_t i = 0; i < count; i++) {
        size_t place = min_size(i, k);
        for (; place > 0 && comes_before(values, first + i, first + least[place - 1]); place--)
            least[place] = least[place - 1];
        least[place] = i;
    }
    for (size_t i = 0; i < k; i++)
        expect(checker, (double)least[i]);
}

void reference_top_k(const PrimitiveCall *call, Checker *checker) {
    for (size_t first = 0; first < call->x.count; first += call->width)
        expect_least(&call->x, first, call->width, call->k, checker);
}

void reference_argmin(const PrimitiveCall *call, Checker *checker) {
    expect_least(&call->x, 0, call->x.count, 1, checker);
}
