#include "base/csr_canonical.h"

#include "base/float_bits.h"
#include "base/radix.h"
#include "base/scratch.h"

enum { ROWS_PER_CHUNK = 256, LEAST_ROOM = 4096 };

static bool ascends(const uint32_t *targets, size_t count) {
    for (size_t i = 1; i < count; i++)
        if (targets[i] <= targets[i - 1])
            return false;
    return true;
}

// Sorts some arcs and merges the repeats, leaving NO_VERTEX in the positions that become free.
// `words` is scratch, with 2 × `count` elements.
static void sort_and_merge(const Csr *csr, Repeats repeats, size_t first, size_t count,
                           uint64_t *words) {
    uint32_t *targets = csr->targets + first;
    for (size_t i = 0; i < count; i++)
        words[i] = (uint64_t)targets[i] << 32 | float_bits(csr_weight(csr, first + i));
    const uint64_t *sorted =
        radix_sort(words, words + count, count, 32, 32 + bits_below(csr->vertices));
    size_t kept = 0;
    for (size_t i = 0; i < count; kept++) {
        const uint32_t target = targets[kept] = (uint32_t)(sorted[i] >> 32);
        double weight = float_from_bits((uint32_t)sorted[i]);
        while (++i < count && sorted[i] >> 32 == target)
            weight = repeats_merge(repeats, weight, float_from_bits((uint32_t)sorted[i]));
        if (csr->weights)
            csr->weights[first + kept] = (float)weight;
    }
    while (kept < count)
        targets[kept++] = NO_VERTEX;
}

// Moves the arcs whose targets have this bit set to the end, and returns where they start.
static size_t split_by_bit(const Csr *csr, size_t first, size_t end, unsigned bit) {
    size_t middle = first;
    for (size_t arc = first; arc < end; arc++) {
        const uint32_t target = csr->targets[arc];
        csr->targets[arc] = csr->targets[middle];
        csr->targets[middle] = target;
        if (csr->weights)
            SWAP(csr->weights[arc], csr->weights[middle]);
        middle += !(target >> bit & 1);
    }
    return middle;
}

static void merge_equals(const Csr *csr, Repeats repeats, size_t first, size_t end) {
    double weight = csr_weight(csr, first);
    for (size_t arc = first + 1; arc < end; arc++) {
        csr->targets[arc] = NO_VERTEX;
        weight = repeats_merge(repeats, weight, csr_weight(csr, arc));
    }
    if (csr->weights)
        csr->weights[first] = (float)weight;
}

// Sorts and merges arcs whose targets differ only in their lowest `bits` bits. A row of more than
// `room` arcs does not fit the scratch, so it is first partitioned in place, a bit at a time.
static void canonicalise_arcs(const Csr *csr, Repeats repeats, size_t first, size_t end,
                              unsigned bits, uint64_t *words, size_t room) {
    if (ascends(csr->targets + first, end - first))
        return;
    if (end - first <= room) {
        sort_and_merge(csr, repeats, first, end - first, words);
    } else if (bits == 0) {
        merge_equals(csr, repeats, first, end);
    } else {
        const size_t middle = split_by_bit(csr, first, end, bits - 1);
        canonicalise_arcs(csr, repeats, first, middle, bits - 1, words, room);
        canonicalise_arcs(csr, repeats, middle, end, bits - 1, words, room);
    }
}

static void pack_rows(Csr *csr) {
    size_t kept = 0;
    for (size_t vertex = 0, arc = 0; vertex < csr->vertices; vertex++) {
        for (const size_t end = csr->offsets[vertex + 1]; arc < end; arc++) {
            csr->targets[kept] = csr->targets[arc];
            if (csr->weights)
                csr->weights[kept] = csr->weights[arc];
            kept += csr->targets[arc] != NO_VERTEX;
        }
        csr->offsets[vertex + 1] = kept;
    }
    csr->arcs = kept;
}

Status csr_canonicalise(Csr *csr, Repeats repeats, Error *error) {
    size_t widest = 0;
    for (size_t vertex = 0; vertex < csr->vertices; vertex++)
        widest = max_size(widest, csr_degree(csr, vertex));
    // The scratch of all threads together takes about one byte per arc, however long the rows are.
    const size_t share = csr->arcs / (2 * sizeof(uint64_t) * (size_t)omp_get_max_threads());
    const size_t room = min_size(widest, max_size(share, LEAST_ROOM));
    Scratch scratch;
    TRY(scratch_create(&(Arena){.used = 2 * room * sizeof(uint64_t)}, &scratch, error));
#pragma omp parallel for schedule(dynamic, ROWS_PER_CHUNK)
    for (size_t vertex = 0; vertex < csr->vertices; vertex++)
        canonicalise_arcs(csr, repeats, csr->offsets[vertex], csr->offsets[vertex + 1],
                          bits_below(csr->vertices), (uint64_t *)scratch_arena(&scratch).bytes,
                          room);
    free(scratch.bytes);
    pack_rows(csr);
    return STATUS_OK;
}
