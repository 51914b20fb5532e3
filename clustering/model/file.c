#include "clustering/model/file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

const ArchiveFormat model_format = {"model", 2};

// The first array in the file. The counts in `drift` also give the numbers of fitted and added
// items.
typedef struct {
    uint64_t metric, dim, clusters, iterations, converged, options;
    Drift drift;
} Summary;

// Stored after the model's parameters if ClusterModel.refitted_additions is set.
#define REFITTED_ADDITIONS "refitted_additions=1"

// The largest error that a file may hold. No float32 vectors come near it, and sums that start
// below it cannot overflow.
#define MOST_ERROR 1e100

static bool moments_make_sense(const Moments *moments) {
    const double count = (double)moments->count, most = count > 0 ? MOST_ERROR : 0;
    return count <= MAX_POINTS && moments->mean >= 0 && moments->mean <= most &&
           moments->squared_deviations >= 0 && moments->squared_deviations <= count * most * most;
}

static bool summary_makes_sense(const Summary *summary) {
    const Drift *drift = &summary->drift;
    return (summary->metric == METRIC_EUCLIDEAN || summary->metric == METRIC_COSINE) &&
           summary->dim >= 1 && summary->dim <= MAX_DIM && summary->clusters >= 1 &&
           summary->clusters <= drift->fitted.count && summary->converged <= 1 &&
           summary->options <= MOST_SAVED_PARAMS && moments_make_sense(&drift->fitted) &&
           moments_make_sense(&drift->added) && moments_make_sense(&drift->latest) &&
           drift->latest.count <= drift->added.count &&
           drift->fitted.count + drift->added.count <= MAX_POINTS;
}

static Status take_saved_params(ArchiveReader *file, size_t count, ClusterModel *model,
                                Error *error) {
    SavedParams *saved_params = &model->saved_params;
    const void *options = NULL;
    TRY(archive_take(file, count, SAVED_PARAM_BYTES, &options, error));
    memcpy(saved_params->options, options, count * SAVED_PARAM_BYTES);
    saved_params->count = count;
    for (size_t i = 0; i < count; i++)
        if (!memchr(saved_params->options[i], '\0', SAVED_PARAM_BYTES))
            return archive_damaged(file, "a parameter has no end", error);
    model->refitted_additions =
        count > 0 && strcmp(saved_params->options[count - 1], REFITTED_ADDITIONS) == 0;
    saved_params->count -= model->refitted_additions;
    return STATUS_OK;
}

static Status take_vectors(ArchiveReader *file, size_t rows, size_t dim, Matrix *view,
                           Error *error) {
    const void *values = NULL;
    TRY(archive_take(file, rows, dim * sizeof(float), &values, error));
    *view = (Matrix){(float *)values, rows, dim};
    if (matrix_find_non_finite(view) < rows * dim)
        return archive_damaged(file, "a value is NaN or infinite", error);
    return STATUS_OK;
}

Status model_read(const char *path, ClusterModel *model, Error *error) {
    TRY(model_create(&(Matrix){0}, false, METRIC_EUCLIDEAN, model, error));
    ArchiveReader *file = &model->file;
    const void *first = NULL;
    TRY(archive_open(path, &model_format, file, error));
    TRY(archive_take(file, 1, sizeof(Summary), &first, error));
    const Summary summary = *(const Summary *)first;
    if (!summary_makes_sense(&summary))
        return archive_damaged(file, "its summary makes no sense", error);
    model->metric = (Metric)summary.metric;
    model->iterations = summary.iterations;
    model->converged = summary.converged;
    model->drift = summary.drift;

    const size_t fitted = summary.drift.fitted.count, added = summary.drift.added.count;
    const int32_t *labels = NULL;
    TRY(take_saved_params(file, summary.options, model, error));
    TRY(archive_take_matrix(file, summary.clusters, summary.dim, &model->centroids, error));
    TRY(archive_take_ids(file, fitted + added, summary.clusters, &labels, error));
    TRY(take_vectors(file, fitted, summary.dim, &model->items.fitted, error));
    TRY(take_vectors(file, added, summary.dim, &model->items.added, error));
    TRY(archive_check_end(file, error));
    return members_create(summary.clusters, labels, fitted + added, &model->members, error);
}

static bool is_lock_of(const ModelLock *lock, const char *path) {
    struct stat locked, named;
    return lock->held && fstat(lock->descriptor, &locked) == 0 && stat(path, &named) == 0 &&
           locked.st_dev == named.st_dev && locked.st_ino == named.st_ino;
}

// Takes over the descriptor, which may be -1 with the reason in errno.
static Status lock_descriptor(int descriptor, const char *path, ModelLock *lock, Error *error) {
    if (descriptor < 0)
        return file_cannot("open", path, error);
    *lock = (ModelLock){true, descriptor};
    while (flock(descriptor, LOCK_EX) != 0) {
        if (errno != EINTR)
            return FAIL(error, STATUS_UNSUPPORTED,
                        "cannot lock %s: %s; keep the model on a file system that has locks", path,
                        strerror(errno));
    }
    return STATUS_OK;
}

// The lock is on the file itself, which its previous holder may have replaced. So this repeats
// until the locked file is the one at `path`.
Status model_lock(const char *path, ModelLock *lock, Error *error) {
    *lock = (ModelLock){0};
    while (!is_lock_of(lock, path)) {
        model_unlock(lock);
        // NFS locks only what is open for writing, and a pipe without a writer would block.
        int descriptor = descriptor_open(path, O_RDWR | O_NONBLOCK, 0);
        if (descriptor < 0)
            descriptor = descriptor_open(path, O_RDONLY | O_NONBLOCK, 0);
        TRY(lock_descriptor(descriptor, path, lock, error));
    }
    return STATUS_OK;
}

void model_unlock(ModelLock *lock) {
    if (lock->held)
        close(lock->descriptor);
    lock->held = false;
}

static Status put_matrix(ArchiveWriter *writer, const Matrix *matrix, Error *error) {
    return archive_put(writer, matrix->values, matrix->rows, matrix->dim * sizeof(float), error);
}

static Status put_model(ArchiveWriter *writer, const ClusterModel *model, Error *error) {
    SavedParams saved_params = model->saved_params;
    if (model->refitted_additions)
        strncpy(saved_params.options[saved_params.count++], REFITTED_ADDITIONS, SAVED_PARAM_BYTES);
    const Summary summary = {model->metric,     model->centroids.dim, model->centroids.rows,
                             model->iterations, model->converged,     saved_params.count,
                             model->drift};
    TRY(archive_put(writer, &summary, 1, sizeof summary, error));
    TRY(archive_put(writer, saved_params.options, saved_params.count, SAVED_PARAM_BYTES, error));
    TRY(put_matrix(writer, &model->centroids, error));
    TRY(archive_put(writer, model->members.labels, model->members.count, sizeof(int32_t), error));
    TRY(put_matrix(writer, &model->items.fitted, error));
    return put_matrix(writer, &model->items.added, error);
}

Status model_write(const ClusterModel *model, const char *path, ModelLock *lock, Error *error) {
    const bool passes_on = is_lock_of(lock, path);
    ModelLock other = {0};
    ArchiveWriter writer;
    Status status;
    TRY_OR_DONE(archive_begin(path, &model_format, &writer, error));
    const int draft = fileno(writer.draft.stream);
    TRY_OR_DONE(put_model(&writer, model, error));
    if (passes_on)
        TRY_OR_DONE(lock_descriptor(descriptor_copy(draft), path, &other, error));
    else if (model_lock(path, &other, error) != STATUS_OK)
        model_unlock(&other); // if it cannot be locked, no other process can have locked it
    TRY_OR_DONE(archive_commit(&writer, error));
    if (passes_on) {
        model_unlock(lock);
        *lock = other;
        other.held = false;
    }
done:
    archive_discard(&writer);
    model_unlock(&other);
    return status;
}
