#include "vectors/store.h"

// A scan of lists is shorter than one of all points, so fewer copies slow it.
enum { LISTED_ROWS_A_SAMPLED = 16 };

// These keep the look for equal queries cheap, and the copy of the distinct ones small.
enum { QUERIES_A_SAMPLED = 8, LEAST_SAMPLED_QUERIES = 16 };
#define MOST_GATHERED_BYTES (16 * MIB)

Status frame_create(const Device *device, const Matrix *base, Metric metric, Frame *frame,
                    Error *error) {
    *frame = (Frame){.device = device};
    TRY(space_create(base, metric, &frame->space, error));
    if (!device->opencl)
        return STATUS_OK;
    return cl_space_create(device->opencl, device->params.kernel, device->params.shape,
                           &frame->space, &frame->opencl, error);
}

void frame_destroy(Frame *frame) {
    cl_space_destroy(&frame->opencl);
    space_destroy(&frame->space);
}

// Stores `count` rows of the base: the listed ones, or if that is NULL all. The CPU copies them
// only if they have to be contiguous.
static Status store(VectorStore *set, const Matrix *base, const int32_t *rows, size_t count,
                    bool contiguous, Error *error) {
    const Frame *frame = set->frame;
    const Matrix as_many = matrix_slice(base, 0, count); // the list may name any row of the base
    const Vectors vectors = vectors_of(base);
    if (frame->device->opencl)
        TRY(cl_points_create(&frame->opencl, &vectors, rows, count, &set->opencl, error));
    else
        TRY((contiguous ? cpu_points_create : cpu_points_select)(&frame->device->cpu, &frame->space,
                                                                 &as_many, rows, &set->cpu, error));
    set->cpu.granularity = set->opencl.granularity = ties_granularity(&frame->space, base);
    return STATUS_OK;
}

Status vector_store_create(const Frame *frame, const Matrix *base, const int32_t *order,
                           VectorStore *set, Error *error) {
    *set = (VectorStore){.frame = frame};
    return store(set, base, order, base->rows, true, error);
}

// Puts the kept rows, which are those that are no other's next copy, into the order.
static Status order_kept(VectorStore *set, const int32_t *order, Error *error) {
    const Duplicates *duplicates = &set->duplicates;
    bool *is_copy = NULL;
    TRY(ALLOCATE(set->kept_before, duplicates->rows + 1, error));
    TRY(ALLOCATE(is_copy, duplicates->rows, error));
    for (size_t row = 0; row < duplicates->rows; row++)
        if (duplicates->next[row] != NO_NEIGHBOUR)
            is_copy[duplicates->next[row]] = true;
    for (size_t place = 0, count = 0; place < duplicates->rows; place++) {
        if (!is_copy[order[place]])
            set->kept[count++] = order[place];
        set->kept_before[place + 1] = (uint32_t)count;
    }
    free(is_copy);
    return STATUS_OK;
}

Status vector_store_create_distinct(const Frame *frame, const Matrix *base, const int32_t *order,
                                    VectorStore *set, Error *error) {
    *set = (VectorStore){.frame = frame, .distinct = true};
    const size_t sampled =
        max_size(DUPLICATES_SAMPLE_ROWS, order ? base->rows / LISTED_ROWS_A_SAMPLED : 0);
    bool common = false;
    TRY(duplicates_sample(base, sampled, &common, error));
    if (!common)
        return store(set, base, order, base->rows, true, error);
    size_t count = 0;
    TRY(ALLOCATE(set->kept, base->rows, error));
    TRY(duplicates_find(base, &set->duplicates, set->kept, &count, error));
    if (order)
        TRY(order_kept(set, order, error));
    TRY(store(set, base, set->kept, count, order != NULL, error));
    set->cpu.duplicates = &set->duplicates;
    return STATUS_OK;
}

void vector_store_destroy(VectorStore *set) {
    cl_points_destroy(&set->opencl);
    cpu_points_destroy(&set->cpu);
    duplicates_destroy(&set->duplicates);
    free(set->kept);
    free(set->kept_before);
    *set = (VectorStore){0};
}

Footprint vector_store_footprint(const VectorStore *set) {
    Footprint footprint = set->frame->device->opencl ? cl_points_footprint(&set->opencl)
                                                     : cpu_points_footprint(&set->cpu);
    footprint.host += set->duplicates.rows * (sizeof *set->duplicates.next +
                                              (set->kept_before ? sizeof *set->kept_before : 0));
    return footprint;
}

static Status search_stored(const VectorStore *set, const Matrix *queries, const Probes *probes,
                            Neighbours *found, Error *error) {
    if (!set->frame->device->opencl)
        return cpu_points_search(&set->cpu, queries, probes, found, error);
    TRY(cl_points_search(&set->opencl, queries, probes, found, error));
    duplicates_expand(&set->duplicates, found);
    return STATUS_OK;
}

static Status search_kept(const VectorStore *set, const Matrix *queries, const Probes *probes,
                          Neighbours *found, Error *error) {
    if (!probes || !set->kept)
        return search_stored(set, queries, probes, found, error);
    Groups lists = {.members = set->kept, .count = probes->lists->count};
    TRY(ALLOCATE(lists.starts, lists.count + 1, error));
    for (size_t list = 0; list <= lists.count; list++)
        lists.starts[list] = set->kept_before[probes->lists->starts[list]];
    const Status status = search_stored(
        set, queries, &(Probes){&lists, probes->visited, probes->width}, found, error);
    free(lists.starts);
    return status;
}

// Searches for the queries that are no copies. `probes` is zeroed for a scan of all points.
static Status search_once_each(const VectorStore *set, const Matrix *queries, Probes probes,
                               Neighbours *found, Error *error) {
    Duplicates duplicates = {0};
    int32_t *rows = NULL, *visited = NULL;
    size_t count = 0;
    Matrix distinct = {0};
    Neighbours answers = {0};
    Status status;
    TRY_OR_DONE(ALLOCATE(rows, queries->rows, error));
    TRY_OR_DONE(duplicates_find(queries, &duplicates, rows, &count, error));
    TRY_OR_DONE(matrix_gather(queries, rows, count, &distinct, error));
    TRY_OR_DONE(neighbours_create(count, found->k, &answers, error));
    TRY_OR_DONE(ALLOCATE(visited, count * probes.width, error));
    for (size_t i = 0; i < count; i++)
        for (size_t rank = 0; rank < probes.width; rank++)
            visited[i * probes.width + rank] = probes.visited[rows[i] * probes.width + rank];
    probes.visited = visited;
    TRY_OR_DONE(search_kept(set, &distinct, probes.lists ? &probes : NULL, &answers, error));
    for (size_t i = 0; i < count; i++) {
        const Neighbours answer = neighbours_slice(&answers, i, 1);
        neighbours_place(found, rows[i], &answer);
    }
    duplicates_share_answers(&duplicates, found);
done:
    duplicates_destroy(&duplicates);
    matrix_destroy(&distinct);
    neighbours_destroy(&answers);
    free(rows);
    free(visited);
    return status;
}

// Equal queries matter where each has to rank every point, as a zero does among unit vectors.
Status vector_store_search(const VectorStore *set, const Matrix *queries, const Probes *probes,
                           Neighbours *found, Error *error) {
    const size_t sampled = min_size(DUPLICATES_SAMPLE_ROWS, queries->rows / QUERIES_A_SAMPLED);
    bool common = false;
    if (set->distinct && sampled >= LEAST_SAMPLED_QUERIES)
        TRY(duplicates_sample(queries, sampled, &common, error));
    if (!common)
        return search_kept(set, queries, probes, found, error);
    const size_t query_bytes = queries->dim * sizeof(float) + found->k * sizeof(Candidate);
    const size_t step = even_part(queries->rows, divide_up(MOST_GATHERED_BYTES, query_bytes));
    for (size_t first = 0; first < queries->rows; first += step) {
        const Matrix part = matrix_slice(queries, first, step);
        Neighbours part_found = neighbours_slice(found, first, step);
        const Probes part_probes =
            probes ? (Probes){probes->lists, probes->visited + first * probes->width, probes->width}
                   : (Probes){0};
        TRY(search_once_each(set, &part, part_probes, &part_found, error));
    }
    return STATUS_OK;
}
