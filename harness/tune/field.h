// A plan's runnable steps, arranged for a search: families of builds, whose cells form ladders.
#pragma once

#include "harness/model/row.h"
#include "harness/run/plan.h"
#include "harness/run/protocol.h"
#include "harness/tune/look.h"

typedef struct {
    const Step *step;
    cJSON *row; // once it has had a trial, has failed, or was a ladder's last word
} Rung;

typedef struct Build Build;

// Cells of one build that differ in one number, along which recall and time rise.
typedef struct {
    Build *build;
    Rung *rungs;
    size_t count;
    bool exact;

    // Once it has been climbed:
    size_t chosen;
    Look look;         // that chose it
    double ms_a_query; // of the chosen rung, at the machine's pace when the first leader was timed
    double cost_ms;    // infinite until then, and if the ladder cannot meet the goal
    size_t duel_rounds;
    char *dismissal; // why it cannot win, or NULL
} Ladder;

// Builds of one method that differ only in numbers, which put them on a lattice.
typedef struct {
    Build **builds;
    size_t count;
    size_t dimensions;
    double likely_cost; // by forecast.h, in units of work
    bool external;      // so a larger number may just as well cost less
} Family;

struct Build {
    Family *family;
    Ladder *ladders;
    size_t count;
    int *place; // for each of its family's dimensions, the steps from the middle value
    Worker worker;
    double likely_ms;        // by forecast.h
    double budget_share;     // of the spare time, that it may take
    double build_ms;         // scaled to all points, or 0 until it has been measured
    double stopped_after_ms; // or 0 if it was not stopped
    char *failure;           // why it could not be made, or NULL
    bool tried;
    bool measured_before; // it has rows from before an interruption
    bool left_out;        // the queries are too few to confirm it
    bool too_costly;      // to make or to hold, so a build with larger numbers would be too
    bool out_of_time;     // the budget ended its try
    bool no_time_to_confirm;
};

typedef struct {
    Build *builds;
    Family *families;
    size_t build_count, family_count;
    bool cut_short; // the budget ended the search while a build was still promising
} Field;

Field field_create(const Plan *plan);
void field_destroy(Field *field);

static inline const Step *build_step(const Build *build) {
    return build->ladders->rungs->step;
}

static inline cJSON *ladder_row(const Ladder *ladder) {
    return ladder->rungs[ladder->chosen].row;
}

void ladder_reverse(Ladder *ladder);

// A new list of the rungs' rows, which it only borrows.
Results field_rows(const Field *field);

// The ladder of least cost among those that can win, or NULL.
Ladder *field_cheapest(const Field *field);

// A new list of the ladders that have been climbed: those that can win first, by rising cost.
Ladder **field_ranking(const Field *field, size_t *count);
