// What callers do with an index of any type: check, build, load, search and destroy it. A type that
// answers only queries gets its MODE_SELF here.
#include "indices/index.h"

#include "vectors/quantiser_fit.h"
#include "vectors/remeasure.h"

#include <string.h>

Status index_check(const IndexType *type, const void *params, const DataShape *shape, Mode mode,
                   Error *error) {
    if (shape->k > shape->n)
        return FAIL(error, STATUS_UNSUPPORTED, "k %zu is more than the %zu points; lower it",
                    shape->k, shape->n);
    if (mode == MODE_EXTRACT && !type->degree)
        return FAIL(error, STATUS_UNSUPPORTED, "%s has no graph to extract; use the mode self",
                    type->name);
    if (mode == MODE_EXTRACT && shape->k > type->degree(params) + 1)
        return FAIL(error, STATUS_UNSUPPORTED,
                    "k %zu is more than a point and its %zu stored neighbours; raise degree",
                    shape->k, type->degree(params));
    return type->check ? type->check(params, shape, error) : STATUS_OK;
}

Status index_copy_params(const IndexType *type, const void *params, void **copy, Error *error) {
    *copy = memory_zeroed(type->params.struct_size, 1, error);
    if (!*copy)
        return STATUS_FAILED;
    memcpy(*copy, params, type->params.struct_size);
    return STATUS_OK;
}

// Codes that are left open are counted at 8 bits for every dimension, which is their most.
static IndexMemory codes_memory(const IndexType *type, const MemoryRequest *request) {
    const StoreParams *params = &request->store;
    const ScanSetup *setup = &request->setup;
    if (!coding_is_possible(params, type->codes_by_default, setup->opencl, request->n, setup->dim))
        return (IndexMemory){0};
    const size_t bits = codec_bits(params->codes);
    const size_t dim = params->code_dim ? min_size(params->code_dim, setup->dim) : setup->dim;
    const size_t codes =
        request->n * (code_size(code_shape(bits ? bits : 8, dim)) + (setup->opencl ? dim : 0));
    return (IndexMemory){codes, codes + min_size(request->queries, MOST_CODED_QUERIES) *
                                            coded_query_bytes(dim)};
}

size_t index_memory(const IndexType *type, const void *params, const MemoryRequest *request,
                    size_t result_bytes) {
    const IndexMemory memory = type->memory(params, request), codes = codes_memory(type, request);
    const size_t fit =
        codes.build ? quantiser_fit_memory(&request->store, request->n, request->setup.dim) : 0;
    const size_t build = max_size(fit, memory.build + (request->setup.opencl ? codes.build : 0));
    return max_size(with_allocator_slack(build),
                    with_allocator_slack(memory.search + codes.search) + result_bytes) +
           (request->setup.opencl ? DRIVER_BYTES : 0);
}

Status index_check_memory(const IndexType *type, const void *params, const DataShape *shape,
                          const IndexInput *input, bool self, size_t other_bytes, Error *error) {
    const bool row_gaps = input->base.stride > shape->dim * element_bytes(input->base.element);
    const MemoryRequest request = {scan_setup_on(input->device, shape->dim, input->metric),
                                   shape->n,
                                   shape->k,
                                   shape->queries,
                                   self,
                                   input->base.element,
                                   input->store,
                                   row_gaps};
    const size_t base =
        input->store.originals == ORIGINALS_MAPPED ? 0 : vectors_bytes(&input->base);
    const size_t data = base + (self ? 0 : shape->queries) * shape->dim * sizeof(float);
    const size_t results = shape->queries * shape->k * (sizeof(int32_t) + sizeof(float));
    return memory_check(PROGRAM_BYTES + data + other_bytes +
                            index_memory(type, params, &request, results),
                        memory_limit(), error);
}

Status index_frame_create(const IndexInput *input, Frame *frame, Error *error) {
    const Vectors *base = &input->base;
    const Vectors central =
        base->values ? *base : vectors_of(&(Matrix){input->coding->quantiser.mean, 1, base->dim});
    return frame_create(input->device, central, input->metric, frame, error);
}

static Status start(const IndexType *type, const IndexInput *input, Index *index,
                    CodingRequest *request, Error *error) {
    *index = (Index){.type = type, .input = *input};
    index->input.coding = NULL;
    *request = (CodingRequest){input->device, input->base, input->metric, input->store,
                               type->codes_by_default};
    if (!type->store && codec_demands_scalar(&input->store))
        return FAIL(error, STATUS_UNSUPPORTED,
                    "%s cannot search such codes; set codes to none or fp16", type->name);
    return STATUS_OK;
}

Status index_build(const IndexType *type, const void *params, const IndexInput *input, Index *index,
                   Error *error) {
    CodingRequest request;
    TRY(start(type, input, index, &request, error));
    TRY(coding_create(&request, &index->input.coding, error));
    return type->build(params, &index->input, &index->state, error);
}

Status index_load(const IndexType *type, const void *params, const IndexInput *input,
                  ArchiveReader *reader, bool may_have_codes, Index *index, Error *error) {
    CodingRequest request;
    TRY(start(type, input, index, &request, error));
    if (may_have_codes)
        TRY(coding_load(&request, reader, &index->input.coding, error));
    return type->load(params, &index->input, reader, &index->state, error);
}

Status index_save(const Index *index, ArchiveWriter *writer, Error *error) {
    const Coding *coding = index->input.coding;
    TRY(coding_save(coding, coding ? index->type->store(index->state) : NULL, writer, error));
    return index->type->save(index->state, writer, error);
}

// On OpenCL the store holds only the codes, and the host reranks from the base.
Footprint index_footprint(const Index *index) {
    const IndexInput *input = &index->input;
    Footprint footprint = index->type->footprint(index->state);
    footprint.host += coding_bytes(input->coding);
    if (input->coding && input->coding->on_device && input->store.originals == ORIGINALS_MEMORY)
        footprint.host += vectors_bytes(&input->base);
    return footprint;
}

size_t index_mapped_bytes(const Index *index) {
    return index->input.store.originals == ORIGINALS_MAPPED ? vectors_bytes(&index->input.base) : 0;
}

void index_destroy(Index *index) {
    if (index->state)
        index->type->destroy(index->state);
    coding_destroy(index->input.coding);
    *index = (Index){0};
}

// Searches for the points a block of float32 copies at a time, in the index's order if it has one.
static Status search_in_blocks(const Index *index, SearchRequest request, Neighbours *found,
                               uint64_t *evaluations, Error *error) {
    const IndexType *type = index->type;
    RowBlocks blocks;
    Neighbours answers = {0};
    Status status;
    TRY_OR_DONE(row_blocks_create_copies(&index->input.base, QUERY_BLOCK_BYTES, &blocks, error));
    TRY_OR_DONE(neighbours_create(blocks.buffer.rows, found->k, &answers, error));
    blocks.order = type->point_order ? type->point_order(index->state) : NULL;
    while (row_blocks_next(&blocks)) {
        answers.rows = blocks.rows.rows;
        request.queries = blocks.rows;
        TRY_OR_DONE(type->search(index->state, &request, &answers, evaluations, error));
        for (size_t i = 0, turn = blocks.first; i < answers.rows; i++, turn++) {
            const Neighbours answer = neighbours_slice(&answers, i, 1);
            neighbours_place(found, blocks.order ? (size_t)blocks.order[turn] : turn, &answer);
        }
    }
done:
    neighbours_destroy(&answers);
    row_blocks_destroy(&blocks);
    return status;
}

static Status search_for_each_point(const Index *index, SearchRequest request, Neighbours *found,
                                    uint64_t *evaluations, Error *error) {
    const Vectors *base = &index->input.base;
    request.mode = MODE_QUERY;
    if (!vectors_are_matrix(base) || index->type->point_order)
        return search_in_blocks(index, request, found, evaluations, error);
    request.queries = vectors_matrix(base);
    return index->type->search(index->state, &request, found, evaluations, error);
}

static Status search_and_remeasure(const Index *index, const SearchRequest *request,
                                   Neighbours *found, uint64_t *evaluations, Error *error) {
    const IndexInput *input = &index->input;
    TRY(index->type->search(index->state, request, found, evaluations, error));
    return remeasure_from_base(&input->device->cpu, &input->base, input->store.codes, input->metric,
                               found, error);
}

// A graph with scalar codes only reads out its neighbours, so all are measured to find the nearest.
static Status extract_coded(const Index *index, const SearchRequest *request, Neighbours *found,
                            uint64_t *evaluations, Error *error) {
    if (index->input.store.originals == ORIGINALS_NONE)
        return FAIL(error, STATUS_UNSUPPORTED,
                    "a graph without originals keeps no neighbours to extract; use the mode self");
    Neighbours stored;
    Status status;
    TRY_OR_DONE(
        neighbours_create(found->rows, index->type->degree(request->params) + 1, &stored, error));
    TRY_OR_DONE(search_and_remeasure(index, request, &stored, evaluations, error));
    for (size_t row = 0; row < found->rows; row++) {
        Neighbours nearest = neighbours_slice(&stored, row, 1);
        nearest.k = found->k;
        neighbours_place(found, row, &nearest);
    }
done:
    neighbours_destroy(&stored);
    return status;
}

Status index_search(const Index *index, const SearchRequest *request, Neighbours *found,
                    uint64_t *evaluations, Error *error) {
    const IndexInput *input = &index->input;
    if (request->mode == MODE_SELF && (!index->type->searches_self || input->coding))
        return search_for_each_point(index, *request, found, evaluations, error);
    if (request->mode == MODE_EXTRACT && input->coding)
        return extract_coded(index, request, found, evaluations, error);
    if (request->mode != MODE_QUERY && codec_rounds(input->store.codes, input->base.element))
        return search_and_remeasure(index, request, found, evaluations, error);
    return index->type->search(index->state, request, found, evaluations, error);
}

Status index_search_once(const IndexType *type, const IndexInput *input,
                         const SearchRequest *request, Neighbours *found, Error *error) {
    Index index;
    Status status = index_build(type, request->params, input, &index, error);
    if (status == STATUS_OK)
        status = index_search(&index, request, found, &(uint64_t){0}, error);
    index_destroy(&index);
    return status;
}

Status exact_search(const IndexInput *input, const Matrix *queries, Neighbours *found,
                    Error *error) {
    const IndexInput plain = {
        .device = input->device, .base = input->base, .metric = input->metric};
    const SearchRequest request = queries ? (SearchRequest){.mode = MODE_QUERY, .queries = *queries}
                                          : (SearchRequest){.mode = MODE_SELF};
    return index_search_once(&exhaustive_index, &plain, &request, found, error);
}
