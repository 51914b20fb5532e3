#include "indices/proximity/entry_leaves.h"

#include "base/scratch.h"
#include "base/tasks.h"

// With more leaves per query than this, the queries share too few nodes to pay for sorting them.
enum { MOST_LEAVES_PER_QUERY = 16, LEAST_SORTED = 64 };

// Thresholds are differences of float32 scores, which have the store's factor. Those of codes do
// not.
static float threshold_unit(const Scorer *scorer) {
    const VectorStore *nodes = scorer->store;
    const bool scaled =
        scorer->coded && nodes->factors && nodes->frame->space.metric == METRIC_EUCLIDEAN;
    return scaled ? nodes->factors[0] * nodes->factors[0] : 1;
}

// Descends all trees in step, so that their loads overlap.
static void descend(const Forest *forest, const Scorer *scorer, size_t query,
                    const EntryLeaves *entry_leaves) {
    size_t numbers[MOST_ENTRY_TREES];
    for (size_t tree = 0; tree < forest->trees; tree++)
        numbers[tree] = 1;
    const float unit = threshold_unit(scorer);
    for (size_t parts = 1; parts < forest->leaves; parts *= 2) {
        int32_t ends[2 * MOST_ENTRY_TREES];
        float thresholds[MOST_ENTRY_TREES], distances[2 * MOST_ENTRY_TREES + PAIR_ROWS];
        for (size_t tree = 0; tree < forest->trees; tree++) {
            const Split *split = &forest->splits[tree * forest->leaves + numbers[tree]];
            memcpy(ends + 2 * tree, split->ends, sizeof split->ends);
            thresholds[tree] = split->threshold;
        }
        scorer_score(scorer, ends, 2 * forest->trees, distances);
        for (size_t tree = 0; tree < forest->trees; tree++)
            numbers[tree] +=
                numbers[tree] +
                ((distances[2 * tree] - distances[2 * tree + 1]) * unit >= thresholds[tree]);
    }
    for (size_t tree = 0; tree < forest->trees; tree++)
        entry_leaves->leaves[tree * entry_leaves->queries + query] =
            (int32_t)(numbers[tree] - forest->leaves);
}

typedef struct {
    const Forest *forest;
    const VectorStore *nodes;
    const Vectors *queries;
    const CodedQuery *coded;
    EntryLeaves *entry_leaves;
    Scratch scratch;
} Descents;

static void descend_for_each(void *context, size_t first, size_t end) {
    const Descents *job = context;
    Arena arena = scratch_arena(&job->scratch);
    Scorer scorer = scorer_in(&arena, job->nodes);
    for (size_t query = first; query < end; query++) {
        if (job->coded)
            scorer_set_coded_query(&scorer, &job->coded[query]);
        else
            scorer_set_query_row(&scorer, job->queries, query);
        descend(job->forest, &scorer, query, job->entry_leaves);
    }
}

static Status find_leaves(Descents job, Error *error) {
    Arena measured = {0};
    scorer_in(&measured, job.nodes);
    TRY(scratch_create(&measured, &job.scratch, error));
    tasks_run(job.queries->rows, LEAST_SORTED, descend_for_each, &job);
    const size_t depth = (size_t)__builtin_ctzll(job.forest->leaves);
    job.entry_leaves->evaluations = job.queries->rows * 2 * job.forest->trees * depth;
    free(job.scratch.bytes);
    return STATUS_OK;
}

Status entry_leaves_create(const Forest *forest, const VectorStore *nodes, const Vectors *queries,
                           const CodedQuery *coded, EntryLeaves *entry_leaves, Error *error) {
    *entry_leaves = (EntryLeaves){0};
    if (!queries || forest->trees == 0)
        return STATUS_OK;
    entry_leaves->queries = queries->rows;
    TRY(ALLOCATE(entry_leaves->leaves, forest->trees * queries->rows, error));
    TRY(find_leaves((Descents){forest, nodes, queries, coded, .entry_leaves = entry_leaves},
                    error));
    if (queries->rows < max_size(LEAST_SORTED, forest->leaves / MOST_LEAVES_PER_QUERY))
        return STATUS_OK;
    TRY(groups_create(forest->leaves, queries->rows, &entry_leaves->by_leaf, error));
    groups_fill(&entry_leaves->by_leaf, entry_leaves->leaves, queries->rows);
    return STATUS_OK;
}

void entry_leaves_destroy(EntryLeaves *entry_leaves) {
    free(entry_leaves->leaves);
    groups_destroy(&entry_leaves->by_leaf);
    *entry_leaves = (EntryLeaves){0};
}
