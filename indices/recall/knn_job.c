#include "indices/recall/knn_job.h"

#include "base/options.h"
#include "indices/recall/effort.h"

#define DEFAULT_RECALL 0.95

// An index is likely to fail on noise, so there it may cost only this share of exact search.
#define MOST_RISKED_SHARE 0.25

// The ratio of the efforts of two trials on the sample. All trials together then cost about three
// times the last.
#define EFFORT_STEP 1.5

// A step of bisection saves a quarter of the gap between two efforts on average. So it pays for
// itself if that gap costs the whole search as much as this many trials.
enum { TRIALS_TO_SAVE = 4 };

static double recall_of(const KnnJob *job) {
    return job->target.recall > 0 ? job->target.recall : DEFAULT_RECALL;
}

static bool is_calibrated(const KnnJob *job) {
    return job->type->effort && !job->search_given && job->target.effort == EFFORT_CALIBRATED;
}

bool knn_job_is_exact(const KnnJob *job) {
    return job->type->exhaustive && codec_is_exact(&job->input.store, job->input.base.element);
}

static bool reads_graph_out(const KnnJob *job) {
    Error refusal;
    return !job->queries && !job->search_given && job->type->prefers_extract &&
           job->input.store.originals != ORIGINALS_NONE &&
           index_check(job->type, job->params, &job->shape, MODE_EXTRACT, &refusal) == STATUS_OK;
}

static Mode search_mode(const KnnJob *job) {
    return job->queries ? MODE_QUERY : MODE_SELF;
}

static size_t sample_size(const KnnJob *job) {
    return (size_t)fmin((double)job->shape.queries, recall_sample_size(recall_of(job)));
}

static double exact_work(const KnnJob *job, size_t queries) {
    return work_of_pairs((double)queries * (double)job->shape.n, job->shape.dim);
}

static Work work_with(const KnnJob *job, const void *params) {
    const IndexInput *input = &job->input;
    Work work = index_work(job->type, params, &job->shape, input->device);
    if (coding_is_fast_on(input->device) &&
        coding_is_possible(&input->store, job->type->codes_by_default, false, job->shape.n,
                           job->shape.dim))
        work.per_evaluation *= WORK_CODED_SHARE;
    return work;
}

// What the build, the sample and a search at the default effort cost, over exact search.
static double share_of_exact(const KnnJob *job) {
    const Work work = work_with(job, job->params);
    const size_t sampled = sample_size(job);
    const size_t searched = reads_graph_out(job) ? 0 : sampled + job->shape.queries;
    return (work.build + exact_work(job, sampled) + work_of_search(&work, (double)searched)) /
           exact_work(job, job->shape.queries);
}

void knn_job_suit(KnnJob *job, void *params) {
    if (!is_calibrated(job) || !job->type->suit_one_search)
        return;
    job->type->suit_one_search(params, &job->input.store, &job->shape, !job->queries,
                               recall_of(job));
    const Param *effort = param_find(&job->type->params, job->type->effort);
    effort_set(job->type, params, &job->shape,
               (size_t)param_default(effort, params, &job->shape).number);
}

static void set_likely_effort(const KnnJob *job, void *params, double nines) {
    const double likely = job->type->tuning.likely_effort(nines, job->shape.k);
    effort_minimise(job->type, params, &job->shape);
    while ((double)effort_of(job->type, params) < likely &&
           effort_raise(job->type, params, &job->shape, TUNING_EFFORT_RATIO))
        continue;
}

// The share of exact search at the effort that typical data needs. `params` are the job's, and are
// left at a lower effort, for the calibration to start from.
static double likely_share(KnnJob *job, void *params) {
    const IndexType *type = job->type;
    knn_job_suit(job, params);
    Error refusal;
    if (index_check(type, params, &job->shape, MODE_QUERY, &refusal) != STATUS_OK)
        return INFINITY;
    const double nines = -log10(1 - recall_of(job));
    set_likely_effort(job, params, nines);
    const double share = share_of_exact(job);
    set_likely_effort(job, params, nines - 0.5);
    return share;
}

Status knn_job_choose(KnnJob *job, void **params, Error *error) {
    double least = 1;
    const KnnJob given = *job;
    for (const IndexType *const *type = index_types; *type && recall_of(job) < 1; type++) {
        if (!(*type)->tuning.likely_effort || (*type)->tuning.priority == TUNE_ON_REQUEST)
            continue;
        void *own = memory_zeroed((*type)->params.struct_size, 1, error);
        if (!own)
            return STATUS_FAILED;
        KnnJob trial = given;
        trial.type = *type;
        trial.params = own;
        const Status status = options_fill(
            &(OptionList){0}, OPTION_TARGETS({&(*type)->params, own}), &trial.shape, error);
        const double share =
            status == STATUS_OK && is_calibrated(&trial) ? likely_share(&trial, own) : INFINITY;
        if (share < least) {
            least = share;
            *job = trial;
            SWAP(*params, own);
        }
        free(own);
        TRY(status);
    }
    return STATUS_OK;
}

Status knn_job_check(const KnnJob *job, Error *error) {
    if (job->target.recall > 0 && !job->type->exhaustive && !is_calibrated(job))
        return FAIL(error, STATUS_BAD_INPUT,
                    "a recall is reached by choosing the search parameters, which %s; leave out "
                    "one or the other",
                    job->search_given ? "are given too" : "effort=fixed forbids");
    const bool exact = is_calibrated(job) && share_of_exact(job) >= 1;
    const size_t sample_bytes = // its queries, their truth and a trial answer
        sample_size(job) * (job->shape.dim + 4 * job->shape.k) * sizeof(float);
    IndexInput input = job->input;
    input.store = exact ? (StoreParams){0} : input.store;
    return index_check_memory(exact ? &exhaustive_index : job->type, job->params, &job->shape,
                              &input, !job->queries, sample_bytes, error);
}

Status knn_job_sample(const KnnJob *job, RecallSample *sample, Error *error) {
    const SampleRequest request = {&job->input, job->queries, sample_size(job), job->shape.k,
                                   job->self_excluded};
    return recall_sample_create(&request, sample, error);
}

typedef struct {
    const KnnJob *job;
    void *params; // the job's, at the effort that is being tried
    const Index *index;
    const RecallSample *sample;
    Neighbours trial; // the answer to the sample
} Calibration;

static bool shows_recall(const Calibration *calibration, const Neighbours *found) {
    return recall_lower_bound(calibration->sample, found) >= recall_of(calibration->job);
}

typedef enum { TRIAL_SHORT, TRIAL_ENOUGH, TRIAL_SLOWER_THAN_EXACT } TrialResult;

static Status try_on_sample(Calibration *calibration, TrialResult *trial, Error *error) {
    const KnnJob *job = calibration->job;
    const Matrix *queries = &calibration->sample->queries;
    uint64_t evaluations = 0;
    TRY(search_until_full(
        calibration->index,
        &(SearchRequest){MODE_QUERY, *queries, calibration->params, job->input.store.rerank},
        &calibration->trial, &evaluations, error));
    Work work = work_with(job, calibration->params);
    work.evaluations = (double)evaluations / (double)queries->rows;
    if (work_of_search(&work, 1) > exact_work(job, 1))
        *trial = TRIAL_SLOWER_THAN_EXACT;
    else
        *trial = shows_recall(calibration, &calibration->trial) ? TRIAL_ENOUGH : TRIAL_SHORT;
    return STATUS_OK;
}

// Halves the gap below an effort that is enough, while the whole search stands to save more than
// another trial costs.
static Status bisect_effort(Calibration *calibration, size_t too_little, Error *error) {
    const KnnJob *job = calibration->job;
    size_t enough = effort_of(job->type, calibration->params);
    while (enough - too_little > 1 && (enough - too_little) * job->shape.queries >
                                          TRIALS_TO_SAVE * enough * calibration->trial.rows) {
        const size_t middle = (too_little + enough) / 2;
        effort_set(job->type, calibration->params, &job->shape, middle);
        TrialResult trial;
        TRY(try_on_sample(calibration, &trial, error));
        *(trial == TRIAL_ENOUGH ? &enough : &too_little) = middle;
    }
    effort_set(job->type, calibration->params, &job->shape, enough);
    return STATUS_OK;
}

// Raises the effort until the sample shows the recall. Not `reached` if exact search costs less.
static Status find_effort(Calibration *calibration, bool *reached, Error *error) {
    const KnnJob *job = calibration->job;
    size_t too_little = effort_of(job->type, calibration->params);
    TrialResult trial;
    do {
        TRY(try_on_sample(calibration, &trial, error));
        if (trial == TRIAL_SHORT)
            too_little = effort_of(job->type, calibration->params);
    } while (trial == TRIAL_SHORT &&
             effort_raise(job->type, calibration->params, &job->shape, EFFORT_STEP));
    *reached = trial == TRIAL_ENOUGH;
    return *reached ? bisect_effort(calibration, too_little, error) : STATUS_OK;
}

static Status answer_all(const KnnJob *job, const Index *index, const void *params, Mode mode,
                         Neighbours *found, Error *error) {
    const SearchRequest request = {mode, job->queries ? *job->queries : (Matrix){0}, params,
                                   job->input.store.rerank};
    return (job->search_given ? index_search : search_until_full)(index, &request, found,
                                                                  &(uint64_t){0}, error);
}

// Leaves the outcome at KNN_EXACT if the index cannot show the recall. The caller then searches.
static Status reach_recall(Calibration *calibration, Neighbours *found, KnnOutcome *outcome,
                           Error *error) {
    const KnnJob *job = calibration->job;
    if (reads_graph_out(job)) {
        outcome->method = KNN_CHECKED;
        TRY(answer_all(job, calibration->index, calibration->params, MODE_EXTRACT, found, error));
        if (shows_recall(calibration, found))
            return STATUS_OK;
    }
    // Only a user who asks for less recall than usual gets less effort than the job starts with.
    if (recall_of(job) < DEFAULT_RECALL)
        effort_minimise(job->type, calibration->params, &job->shape);
    outcome->method = KNN_CALIBRATED;
    do {
        bool reached = false;
        TRY(find_effort(calibration, &reached, error));
        if (!reached)
            break;
        outcome->effort = effort_of(job->type, calibration->params);
        TRY(answer_all(job, calibration->index, calibration->params, search_mode(job), found,
                       error));
        if (shows_recall(calibration, found))
            return STATUS_OK;
    } while (effort_raise(job->type, calibration->params, &job->shape, EFFORT_STEP));
    outcome->method = KNN_EXACT;
    return STATUS_OK;
}

static Status answer_calibrated(const KnnJob *job, const Index *index, Neighbours *found,
                                KnnOutcome *outcome, Error *error) {
    Calibration calibration = {.job = job, .index = index, .sample = &outcome->sample};
    Status status;
    TRY_OR_DONE(index_copy_params(job->type, job->params, &calibration.params, error));
    TRY_OR_DONE(neighbours_create(sample_size(job), found->k, &calibration.trial, error));
    TRY_OR_DONE(reach_recall(&calibration, found, outcome, error));
done:
    free(calibration.params);
    neighbours_destroy(&calibration.trial);
    return status;
}

static Status use_index(const KnnJob *job, Neighbours *found, KnnOutcome *outcome, Error *error) {
    Index index;
    Status status = index_build(job->type, job->params, &job->input, &index, error);
    if (status == STATUS_OK && is_calibrated(job))
        status = answer_calibrated(job, &index, found, outcome, error);
    else if (status == STATUS_OK)
        status = answer_all(job, &index, job->params,
                            reads_graph_out(job) ? MODE_EXTRACT : search_mode(job), found, error);
    index_destroy(&index);
    return status;
}

// Sets the outcome to KNN_EXACT if the index is not worth building. Draws the sample, unless the
// cost model alone rules the index out.
static Status choose_index_or_exact(const KnnJob *job, KnnOutcome *outcome, Error *error) {
    const double share = share_of_exact(job);
    if (share < 1)
        TRY(knn_job_sample(job, &outcome->sample, error));
    if (share >= 1 || (share > MOST_RISKED_SHARE && recall_of(job) >= DEFAULT_RECALL &&
                       recall_sample_looks_like_noise(&outcome->sample)))
        outcome->method = KNN_EXACT;
    return STATUS_OK;
}

// An exhaustive search of codes has no effort to raise. Its answer stands if it shows the recall.
static Status check_codes(const KnnJob *job, const Neighbours *found, KnnOutcome *outcome,
                          Error *error) {
    TRY(knn_job_sample(job, &outcome->sample, error));
    const bool shown = recall_lower_bound(&outcome->sample, found) >= job->target.recall;
    outcome->method = shown ? KNN_CHECKED : KNN_EXACT;
    return STATUS_OK;
}

Status knn_job_run(const KnnJob *job, Neighbours *found, KnnOutcome *outcome, Error *error) {
    *outcome = (KnnOutcome){.method = KNN_AS_TOLD};
    if (is_calibrated(job))
        TRY(choose_index_or_exact(job, outcome, error));
    if (outcome->method != KNN_EXACT)
        TRY(use_index(job, found, outcome, error));
    if (job->target.recall > 0 && job->type->exhaustive && !knn_job_is_exact(job))
        TRY(check_codes(job, found, outcome, error));
    if (outcome->method == KNN_EXACT)
        TRY(exact_search(&job->input, job->queries, found, error));
    if (job->self_excluded)
        neighbours_drop_self(found, NULL);
    return STATUS_OK;
}
