#include "base/csr_build.h"

#include "base/memory.h"
#include "base/prefix_sums.h"

#include <omp.h>

enum { ARCS_PER_CHUNK = 512, LEAST_PARALLEL_ARCS = 4096 };

// In the counting pass, offsets[v + 2] counts the arcs of v. In the placing pass, offsets[v + 1] is
// where v's next arc goes, so it finishes as the end of v's row.
struct ArcSink {
    Csr *csr;
    bool placing;
    Repeats repeats;
    size_t loops;
    uint64_t checksum;
};

static void count_or_place(const ArcSink *sink, const Arc *arcs, size_t count) {
    const Csr *csr = sink->csr;
    if (!sink->placing) {
        for (size_t i = 0; i < count; i++)
            csr->offsets[arcs[i].from + 2]++;
        return;
    }
    for (size_t i = 0; i < count; i++) {
        const size_t place = csr->offsets[arcs[i].from + 1]++;
        if (place >= csr->arcs) // the edges have changed, which the checksum will show
            continue;
        csr->targets[place] = arcs[i].to;
        if (csr->weights)
            csr->weights[place] = arcs[i].weight;
    }
}

// Each thread reads the whole batch and takes only the arcs of its own rows, so it needs no
// atomics.
static void take_own_rows(const ArcSink *sink, const Arc *arcs, size_t count) {
    const size_t thread = (size_t)omp_get_thread_num(), threads = (size_t)omp_get_num_threads();
    const size_t first = part_start(thread, threads, sink->csr->vertices);
    const size_t rows = part_start(thread + 1, threads, sink->csr->vertices) - first;
    const bool both_ways = !sink->csr->directed;
    Arc own[2 * ARCS_PER_CHUNK + 1] = {0};
    for (size_t start = 0; start < count; start += ARCS_PER_CHUNK) {
        size_t kept = 0;
        for (size_t i = start; i < min_size(start + ARCS_PER_CHUNK, count); i++) {
            const Arc arc = arcs[i];
            own[kept] = arc;
            kept += (arc.from - first < rows) & (arc.from != arc.to);
            own[kept] = (Arc){arc.to, arc.from, arc.weight};
            kept += (arc.to - first < rows) & (arc.from != arc.to) & both_ways;
        }
        count_or_place(sink, own, kept);
    }
}

static void place_loops(const ArcSink *sink, const Arc *arcs, size_t count) {
    const Csr *csr = sink->csr;
    for (const Arc *arc = arcs; arc < arcs + count; arc++) {
        if (arc->from != arc->to)
            continue;
        float weight = arc->weight;
        if (csr_has_loop(csr, arc->from))
            weight = (float)repeats_merge(sink->repeats, csr->loops[arc->from], weight);
        csr->loops[arc->from] = weight > 0 ? weight : -0.0F;
    }
}

static Status changed(Error *error) {
    return FAIL(error, STATUS_BAD_INPUT, "the edges changed while they were read; try again");
}

Status arcs_add(ArcSink *sink, const Arc *arcs, size_t count, Error *error) {
    const size_t loops_before = sink->loops;
    size_t highest = 0;
    for (size_t i = 0; i < count; i++) {
        const uint64_t ends = (uint64_t)arcs[i].from << 32 | arcs[i].to;
        sink->checksum += (ends ^ ends >> 29) * 0xbf58476d1ce4e5b9 + 1;
        sink->loops += arcs[i].from == arcs[i].to;
        highest = max_size(highest, max_size(arcs[i].from, arcs[i].to));
    }
    if (count > 0 && highest >= sink->csr->vertices)
        return changed(error);
    if (sink->csr->loops && sink->loops > loops_before)
        place_loops(sink, arcs, count);
#pragma omp parallel if (count >= LEAST_PARALLEL_ARCS)
    take_own_rows(sink, arcs, count);
    return STATUS_OK;
}

Status csr_build(const ArcSource *source, Csr *csr, DroppedEdges *dropped, Error *error) {
    *csr = (Csr){.vertices = source->vertices, .directed = source->directed};
    ArcSink counted = {.csr = csr}, placed = {.csr = csr, .placing = true, source->repeats};
    TRY(ALLOCATE(csr->offsets, csr->vertices + 2, error));
    TRY(source->emit(source->context, &counted, error));
    prefix_sums(csr->offsets, csr->vertices + 2, csr->offsets);
    const size_t given = csr->arcs = csr->offsets[csr->vertices + 1];

    TRY(ALLOCATE_ALIGNED(csr->targets, given, error));
    if (source->weighted)
        TRY(ALLOCATE_ALIGNED(csr->weights, given, error));
    if (source->keeps_loops && counted.loops > 0)
        TRY(ALLOCATE(csr->loops, csr->vertices, error));
    TRY(source->emit(source->context, &placed, error));
    if (placed.checksum != counted.checksum)
        return changed(error);
    TRY(csr_canonicalise(csr, source->repeats, error));
    if (dropped)
        *dropped = (DroppedEdges){counted.loops, (given - csr->arcs) / (csr->directed ? 1 : 2)};
    return STATUS_OK;
}

typedef struct {
    const Arc *arcs;
    size_t count;
} ArcList;

static Status emit_list(const void *context, ArcSink *sink, Error *error) {
    const ArcList *list = context;
    return arcs_add(sink, list->arcs, list->count, error);
}

Status csr_from_arcs(ArcSource shape, const Arc *arcs, size_t count, Csr *csr, Error *error) {
    shape.emit = emit_list;
    shape.context = &(ArcList){arcs, count};
    return csr_build(&shape, csr, NULL, error);
}

typedef struct {
    Arc (*edge)(const void *context, size_t number);
    const void *context;
    size_t count;
} ArcFunction;

static Status emit_computed(const void *context, ArcSink *sink, Error *error) {
    const ArcFunction *function = context;
    Arc *batch = NULL;
    Status status = ALLOCATE(batch, ARC_BATCH, error);
    for (size_t first = 0; status == STATUS_OK && first < function->count; first += ARC_BATCH) {
        const size_t count = min_size(ARC_BATCH, function->count - first);
#pragma omp parallel for
        for (size_t i = 0; i < count; i++)
            batch[i] = function->edge(function->context, first + i);
        status = arcs_add(sink, batch, count, error);
    }
    free(batch);
    return status;
}

Status csr_from_function(ArcSource shape, Arc (*edge)(const void *context, size_t number),
                         size_t count, Csr *csr, Error *error) {
    const ArcFunction function = {edge, shape.context, count};
    shape.emit = emit_computed;
    shape.context = &function;
    return csr_build(&shape, csr, NULL, error);
}

static Status emit_reversed(const void *context, ArcSink *sink, Error *error) {
    const Csr *csr = context;
    Arc *batch = NULL;
    Status status = ALLOCATE(batch, ARC_BATCH, error);
    for (size_t first = 0, from = 0; status == STATUS_OK && first < csr->arcs; first += ARC_BATCH) {
        const size_t count = min_size(ARC_BATCH, csr->arcs - first);
        for (size_t i = 0; i < count; i++) {
            while (csr->offsets[from + 1] <= first + i)
                from++;
            batch[i] = (Arc){csr->targets[first + i], (uint32_t)from, csr_weight(csr, first + i)};
        }
        status = arcs_add(sink, batch, count, error);
    }
    free(batch);
    return status;
}

Status csr_reverse(const Csr *csr, Csr *reversed, Error *error) {
    return csr_build(&(ArcSource){csr->vertices, true, csr->weights, .emit = emit_reversed, csr},
                     reversed, NULL, error);
}

static void append_arc(Csr *csr, size_t target, float weight) {
    if (csr->weights)
        csr->weights[csr->arcs] = weight;
    csr->targets[csr->arcs++] = (uint32_t)target;
}

Status csr_inline_loops(const Csr *csr, Csr *copy, Error *error) {
    const size_t ends = csr->directed ? 1 : 2, most = csr->arcs + ends * csr->vertices;
    *copy = (Csr){csr->vertices, .directed = csr->directed};
    TRY(ALLOCATE(copy->offsets, csr->vertices + 1, error));
    TRY(ALLOCATE_ALIGNED(copy->targets, most, error));
    if (csr->weights)
        TRY(ALLOCATE_ALIGNED(copy->weights, most, error));
    for (size_t vertex = 0, arc = 0; vertex < csr->vertices; copy->offsets[++vertex] = copy->arcs) {
        for (; arc < csr->offsets[vertex + 1] && csr->targets[arc] < vertex; arc++)
            append_arc(copy, csr->targets[arc], csr_weight(csr, arc));
        for (size_t end = 0; end < ends && csr_has_loop(csr, vertex); end++)
            append_arc(copy, vertex, fabsf(csr->loops[vertex]));
        for (; arc < csr->offsets[vertex + 1]; arc++)
            append_arc(copy, csr->targets[arc], csr_weight(csr, arc));
    }
    return STATUS_OK;
}
