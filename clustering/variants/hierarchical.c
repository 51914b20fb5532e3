// Hierarchical k-means, from the top down. All rows start in one leaf. The leaf with the most
// inertia is split by a small k-means on a sample of its rows, until there are as many leaves as
// clusters. The leaves' means are the centroids. With a branching of 2 this is bisecting k-means.
//
// A row is compared with only a few centroids at each level, so this is much faster than Lloyd's
// algorithm when there are many clusters. A split is never revised, so the inertia is higher.
#include "clustering/variants/hierarchical.h"

#include "base/sort.h"
#include "clustering/centroids.h"
#include "clustering/variants/projection.h"

#include <string.h>

// A split is trained on a sample: 64 rows for each part, or 1/64 of the leaf if that is more.
enum { TRAINING_ROWS_PER_PART = 64, TRAINING_SHARE = 64, MEASURED_ROWS = 64 };

// Splitting into many parts reads the rows fewer times, but splitting into few puts the clusters
// where they are needed. So each part should still be due about this many clusters.
enum { CLUSTERS_PER_PART = 4 };

// Members are in random order, so that the first few are a sample.
typedef struct {
    int32_t *members;
    size_t count;
    double inertia; // estimated; 0 if it cannot be split
} Leaf;

// The variance of a leaf's rows in one dimension.
typedef struct {
    double variance;
    int32_t dim;
} DimensionVariance;

typedef struct {
    const Device *device;
    const FitParams *params;
    Random *random;
    Clustering *clustering; // its labels are used as scratch until the tree is complete
    ScaledMatrix data;
    int32_t *order; // holds every leaf's members
    Leaf *leaves;
    size_t leaf_count;
    Groups parts;
    double *sums, *squares; // these and the arrays below have an element per dimension
    DimensionVariance *variances;
    int32_t *split_dims;
} Tree;

// The most parts to split a leaf into. A leaf with this share of the rows is due about the same
// share of the clusters.
static size_t most_parts(const FitParams *params, double share) {
    const size_t due = (size_t)(share * (double)params->clusters);
    return clamp_size(due / CLUSTERS_PER_PART, 2, params->branching);
}

static size_t training_rows(size_t count, size_t parts) {
    return min_size(count, max_size(TRAINING_ROWS_PER_PART * parts, count / TRAINING_SHARE));
}

// Computes each dimension's variance, and returns their total. Values are taken relative to the
// first row, to avoid cancellation.
static double measure(Tree *tree, const int32_t *members, size_t count) {
    const Matrix *rows = &tree->data.rows;
    const float *origin = matrix_row(rows, members[0]);
    const double origin_scale = projection_scale(&tree->data, members[0]);
    double *restrict sums = tree->sums, *restrict squares = tree->squares;
    memset(sums, 0, rows->dim * sizeof *sums);
    memset(squares, 0, rows->dim * sizeof *squares);
    for (size_t i = 1; i < count; i++) {
        const float *row = matrix_row(rows, members[i]);
        const double scale = projection_scale(&tree->data, members[i]);
        for (size_t d = 0; d < rows->dim; d++) {
            const double value = row[d] * scale - origin[d] * origin_scale;
            sums[d] += value;
            squares[d] += value * value;
        }
    }
    double total = 0;
    for (size_t d = 0; d < rows->dim; d++) {
        const double mean = sums[d] / (double)count;
        tree->variances[d] =
            (DimensionVariance){squares[d] / (double)count - mean * mean, (int32_t)d};
        total += tree->variances[d].variance;
    }
    return total;
}

static Leaf leaf_of(Tree *tree, int32_t *members, size_t count) {
    const size_t measured = min_size(count, max_size(MEASURED_ROWS, count / TRAINING_SHARE));
    return (Leaf){members, count, (double)count * measure(tree, members, measured)};
}

static int widest_first(const void *a, const void *b) {
    const DimensionVariance *one = a, *other = b;
    const int order = compare_doubles(other->variance, one->variance);
    return order ? order : compare_doubles(one->dim, other->dim);
}

static Projection choose_dimensions(Tree *tree, const int32_t *members, size_t count) {
    const size_t dim = tree->data.rows.dim, wanted = tree->params->split_dims;
    if (wanted == 0 || wanted == dim)
        return (Projection){tree->device, &tree->data, NULL, 0, dim};
    measure(tree, members, count);
    qsort(tree->variances, dim, sizeof *tree->variances, widest_first);
    for (size_t i = 0; i < wanted; i++)
        tree->split_dims[i] = tree->variances[i].dim;
    return (Projection){tree->device, &tree->data, tree->split_dims, 0, wanted};
}

// Replaces the leaf with those of its parts that have rows.
static void divide(Tree *tree, Leaf *leaf, size_t parts) {
    const Leaf whole = *leaf;
    Groups groups = {tree->parts.starts, tree->parts.members, parts};
    groups_fill(&groups, tree->clustering->labels, whole.count);
    for (size_t i = 0; i < whole.count; i++)
        groups.members[i] = whole.members[groups.members[i]];
    memcpy(whole.members, groups.members, whole.count * sizeof *whole.members);
    for (size_t part = 0; part < parts; part++) {
        const size_t first = groups.starts[part], count = group_size(&groups, part);
        if (count == whole.count)
            leaf->inertia = 0;
        else if (count > 0)
            *(first == 0 ? leaf : &tree->leaves[tree->leaf_count++]) =
                leaf_of(tree, whole.members + first, count);
    }
}

static Status split(Tree *tree, Leaf *leaf, Error *error) {
    FitParams params = *tree->params;
    params.clusters =
        min_size(most_parts(tree->params, (double)leaf->count / (double)tree->data.rows.rows),
                 tree->params->clusters - tree->leaf_count + 1);
    const size_t trained = training_rows(leaf->count, params.clusters);
    const Projection projection = choose_dimensions(tree, leaf->members, trained);
    Clustering *whole = tree->clustering, parts = {.labels = whole->labels};
    const Status status = projection_cluster(&projection, leaf->members, leaf->count, trained,
                                             &params, tree->random, &parts, error);
    matrix_destroy(&parts.centroids);
    TRY(status);
    whole->iterations = max_size(whole->iterations, parts.iterations);
    whole->converged &= parts.converged;
    whole->evaluations += parts.evaluations;
    divide(tree, leaf, params.clusters);
    return STATUS_OK;
}

static Status grow(Tree *tree, Error *error) {
    tree->leaves[tree->leaf_count++] = leaf_of(tree, tree->order, tree->data.rows.rows);
    tree->clustering->converged = true;
    while (tree->leaf_count < tree->params->clusters) {
        Leaf *worst = tree->leaves;
        for (Leaf *leaf = tree->leaves; leaf < tree->leaves + tree->leaf_count; leaf++)
            worst = leaf->inertia > worst->inertia ? leaf : worst;
        if (!(worst->inertia > 0))
            break;
        TRY(split(tree, worst, error));
    }
    return STATUS_OK;
}

// Makes each leaf's mean a centroid. If there are too few leaves, the remaining centroids are
// copies of the first, so their clusters come out empty and are reseeded later.
static Status average_leaves(const Tree *tree, const Space *space, Error *error) {
    Matrix *centroids = &tree->clustering->centroids;
    int32_t *labels = tree->clustering->labels;
    for (size_t leaf = 0; leaf < tree->leaf_count; leaf++)
        for (size_t i = 0; i < tree->leaves[leaf].count; i++)
            labels[tree->leaves[leaf].members[i]] = (int32_t)leaf;
    TRY(matrix_create(tree->params->clusters, space->dim, centroids, error));
    TRY(centroids_move(space, &tree->data.rows, labels, NULL, centroids, error));
    for (size_t cluster = tree->leaf_count; cluster < centroids->rows; cluster++)
        memcpy(matrix_row(centroids, cluster), centroids->values, space->dim * sizeof(float));
    return STATUS_OK;
}

Status hierarchical_fit(const Frame *frame, const Matrix *rows, const FitParams *params,
                        Random *random, Clustering *clustering, Error *error) {
    Tree tree = {
        .device = frame->device, .params = params, .random = random, .clustering = clustering};
    Status status;
    TRY_OR_DONE(scaled_matrix_create(&frame->space, rows, &tree.data, error));
    TRY_OR_DONE(projection_shuffle(rows->rows, random, &tree.order, error));
    TRY_OR_DONE(ALLOCATE(tree.leaves, params->clusters, error));
    TRY_OR_DONE(groups_create(params->clusters, rows->rows, &tree.parts, error));
    TRY_OR_DONE(ALLOCATE(tree.sums, rows->dim, error));
    TRY_OR_DONE(ALLOCATE(tree.squares, rows->dim, error));
    TRY_OR_DONE(ALLOCATE(tree.variances, rows->dim, error));
    TRY_OR_DONE(ALLOCATE(tree.split_dims, rows->dim, error));
    TRY_OR_DONE(grow(&tree, error));
    TRY_OR_DONE(average_leaves(&tree, &frame->space, error));
done:
    free(tree.data.scales);
    free(tree.order);
    free(tree.leaves);
    groups_destroy(&tree.parts);
    free(tree.sums);
    free(tree.squares);
    free(tree.variances);
    free(tree.split_dims);
    return status;
}

size_t hierarchical_memory(const FitParams *params, const DataShape *shape) {
    FitParams root = *params;
    root.clusters = most_parts(params, 1);
    return shape->n * (3 * sizeof(int32_t) + sizeof(double)) +
           projection_memory(shape->n, training_rows(shape->n, root.clusters),
                             params->split_dims ? params->split_dims : shape->dim, &root);
}
