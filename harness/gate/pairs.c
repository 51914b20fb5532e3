// A confidence sequence for the median ratio, from a sign test played as a bet.
//
// A pair's ratio lies above the true median no more often than a coin shows heads. So a gambler who
// bets that it will cannot expect to gain, and ever multiplies the stake by 1/risk with a chance of
// at most `risk` (Ville's inequality), however often we look. The values against which the gambler
// would have won that much are ruled out. Only signs count, so a burst of load costs one pair,
// however long it stalls it.
#include "harness/gate/pairs.h"

#include "base/sort.h"

#include <math.h>

// The risk of calling any unchanged time in the table worse or better.
#define TABLE_RISK 0.05

// The risk of passing a time that has grown by MARGIN thresholds. It needs no correction, as a
// table passes only if each of its times does.
#define PASS_RISK 0.05
#define MARGIN 2

// The stake is shared among these guesses at the chance of a win.
static const double guesses[] = {0.6, 0.7, 0.8, 0.9, 0.99};

void pairs_add(PairedTimes *pairs, double baseline, double candidate) {
    size_t count = pairs->count;
    APPEND(pairs->baseline, count, baseline);
    APPEND(pairs->candidate, pairs->count, candidate);
}

void pairs_destroy(PairedTimes *pairs) {
    free(pairs->baseline);
    free(pairs->candidate);
    *pairs = (PairedTimes){0};
}

static double wealth(size_t wins, size_t losses) {
    const size_t count = COUNT_OF(guesses);
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += exp((double)wins * log(2 * guesses[i]) + (double)losses * log(2 - 2 * guesses[i]));
    return sum / (double)count;
}

typedef struct {
    double low, high;
} Bounds;

static Bounds bound_median(const double *sorted, size_t count, double risk) {
    size_t wins = count / 2, enough = count + 1;
    while (wins < enough) {
        const size_t middle = (wins + enough) / 2;
        if (wealth(middle, count - middle) * risk >= 1)
            enough = middle;
        else
            wins = middle + 1;
    }
    return wins > count ? (Bounds){NAN, NAN} : (Bounds){sorted[count - wins], sorted[wins - 1]};
}

PairedTest pairs_judge(const PairedTimes *pairs, double threshold, size_t tests) {
    const size_t count = pairs->count;
    double *ratios = must_allocate(count, sizeof *ratios);
    for (size_t i = 0; i < count; i++)
        ratios[i] =
            fmax(pairs->candidate[i], pairs->shortest) / fmax(pairs->baseline[i], pairs->shortest);
    sort_doubles(ratios, count);
    const double ratio = sqrt(ratios[(count - 1) / 2] * ratios[count / 2]);
    const Bounds own = bound_median(ratios, count, PASS_RISK);
    const Bounds corrected = bound_median(ratios, count, TABLE_RISK / 2 / (double)tests);
    free(ratios);

    const bool slower = ratio > 1 + threshold, faster = ratio < 1 / (1 + threshold);
    PairedTest test = {UNDECIDED, true, ratio, own.low, own.high};
    if (slower && corrected.low > 1)
        test.judgement = WORSE;
    else if (faster && corrected.high < 1)
        test.judgement = BETTER;
    else if (!slower && own.high <= 1 + MARGIN * threshold)
        test.judgement = SAME;
    // What looks faster already passes, but may yet prove better.
    test.settled = test.judgement != UNDECIDED && !(test.judgement == SAME && faster);
    return test;
}
