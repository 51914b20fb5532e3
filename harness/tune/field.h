// A plan's runnable steps, arranged for a search: families of builds, whose cells form ladders.
#pragma once

#include "harness/runner/plan.h"
#include "harness/runner/protocol.h"

typedef struct {
    const Step *step;
    cJSON *row; // once it has had a trial, or has failed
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
    double ms_a_query; // of the chosen rung, at the machine's pace when the first leader was timed
    double cost_ms;    // infinite until then, and if the ladder cannot meet the goal
    char *dismissal;   // why it cannot win, or NULL
} Ladder;

// Builds of one method that differ only in numbers, which put them on a lattice.
typedef struct {
    Build **builds;
    size_t count;
    size_t dimensions;
} Family;

struct Build {
    Ladder *ladders;
    size_t count;
    int *place; // for each of its family's dimensions, the steps from the middle value
    Worker worker;
    double build_ms;
    bool tried;
    bool left_out;   // the queries are too few to confirm it
    bool too_costly; // to make or to hold, so a build with larger numbers would be too
};

typedef struct {
    Build *builds;
    Family *families;
    size_t build_count, family_count;
} Field;

Field field_create(const Plan *plan);
void field_destroy(Field *field);

static inline const Step *build_step(const Build *build) {
    return build->ladders->rungs->step;
}

static inline cJSON *ladder_row(const Ladder *ladder) {
    return ladder->rungs[ladder->chosen].row;
}

// A new list of the ladders that have been climbed: those that can win first, by rising cost.
Ladder **field_ranking(const Field *field, size_t *count);
