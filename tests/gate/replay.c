// gate-replay NOISE RUNS SLOWDOWN BUDGET_S: plays gates on recorded noise, through the gate's own
// rounds and test, and prints the outcome of each as a line of JSON. measure.py records the noise.
//
// A gate starts at a random round of the recording and follows it from there, so bursts keep their
// length. The recorded sides ran the same code, and the gate's random order decides which is which.
// A SLOWDOWN above 0 is planted in one row's search, the next row each run.
#include "base/files.h"
#include "harness/gate/rounds.h"

#include <stdio.h>

enum { BUILD, SEARCH, TIME_COUNT };
static const char *const recorded_names[TIME_COUNT] = {"build", "search"};

#define THRESHOLD 0.1
#define SHORTEST_MS 0.1

typedef struct {
    size_t build;
    PairedTimes times[TIME_COUNT]; // only a build's first row has the build's
} Recorded;

typedef struct {
    Recorded *rows;
    size_t count;
    double seconds_a_ms; // of the whole gate, for each millisecond that it reported
} Noise;

typedef struct {
    const Noise *noise;
    Rounds rounds;
    size_t start, planted_row;
    double slowdown, budget_s, seconds;
} Game;

static Noise read_noise(const cJSON *json) {
    Noise noise = {0};
    double total_ms = 0;
    const cJSON *row, *pair;
    cJSON_ArrayForEach(row, json_get(json, "rows")) {
        Recorded recorded = {.build = json_size(row, "group")};
        for (size_t m = 0; m < TIME_COUNT; m++) {
            cJSON_ArrayForEach(pair, json_get(row, recorded_names[m])) {
                pairs_add(&recorded.times[m], pair->child->valuedouble,
                          pair->child->next->valuedouble);
                total_ms += pair->child->valuedouble + pair->child->next->valuedouble;
            }
        }
        APPEND(noise.rows, noise.count, recorded);
    }
    noise.seconds_a_ms = json_number(json, "seconds") / total_ms;
    return noise;
}

static size_t place_now(const Game *game, const PairedTimes *recorded) {
    return (game->start + game->rounds.round) % recorded->count;
}

// A pair is charged for all the rows of its build, even where it samples only one.
static void charge(Game *game, size_t build) {
    const Noise *noise = game->noise;
    for (const Recorded *row = noise->rows; row < noise->rows + noise->count; row++) {
        for (const PairedTimes *times = row->times; times < row->times + TIME_COUNT; times++) {
            if (row->build != build || times->count == 0)
                continue;
            const size_t at = place_now(game, times);
            game->seconds += noise->seconds_a_ms * (times->baseline[at] + times->candidate[at]);
        }
    }
}

static Status replay_pair(void *context, const size_t *rows, size_t count, bool candidate_first,
                          bool *spent, Error *error) {
    (void)error;
    Game *game = context;
    charge(game, game->noise->rows[rows[0]].build);
    *spent = game->seconds > game->budget_s;
    for (const size_t *row = rows; row < rows + count && !*spent; row++) {
        for (size_t m = 0; m < TIME_COUNT; m++) {
            const PairedTimes *recorded = &game->noise->rows[*row].times[m];
            if (recorded->count == 0)
                continue;
            const size_t at = place_now(game, recorded);
            const double both[] = {recorded->baseline[at], recorded->candidate[at]};
            const double factor = *row == game->planted_row && m == SEARCH ? 1 + game->slowdown : 1;
            PairedTimes *times = &game->rounds.row_times[*row].times[m];
            times->shortest = SHORTEST_MS;
            pairs_add(times, both[candidate_first], both[!candidate_first] * factor);
        }
    }
    return STATUS_OK;
}

static Status play(const Noise *noise, size_t run, double slowdown, double budget_s, Error *error) {
    Game game = {noise, rounds_create(noise->count, TIME_COUNT, THRESHOLD, run),
                 .planted_row = run % noise->count, .slowdown = slowdown, .budget_s = budget_s};
    game.start = random_below(&game.rounds.random, 1000000);
    game.rounds.sample = replay_pair;
    game.rounds.context = &game;
    for (size_t i = 0; i < noise->count; i++)
        game.rounds.row_times[i].build = noise->rows[i].build;
    const Status status = rounds_run(&game.rounds, error);

    Judgement gravest = SAME;
    bool caught = false;
    for (size_t i = 0; i < noise->count; i++) {
        for (size_t m = 0; m < TIME_COUNT; m++) {
            const PairedTimes *times = &game.rounds.row_times[i].times[m];
            const Judgement one = times->count ? rounds_judge(&game.rounds, times).judgement : SAME;
            gravest = one > gravest ? one : gravest;
            caught |= one == WORSE && i == game.planted_row && m == SEARCH;
        }
    }
    const int exit_statuses[JUDGEMENT_COUNT] = {[WORSE] = 1, [UNDECIDED] = 3};
    printf("{\"status\": %d, \"caught\": %s, \"seconds\": %.1f}\n", exit_statuses[gravest],
           caught ? "true" : "false", game.seconds);
    rounds_destroy(&game.rounds);
    return status;
}

int main(int count, char **words) {
    Error error = {"usage: gate-replay NOISE RUNS SLOWDOWN BUDGET_S"};
    char *text = NULL;
    Status status =
        count == 5 ? file_read(words[1], SIZE_MAX, &text, &(size_t){0}, &error) : STATUS_BAD_INPUT;
    cJSON *json = cJSON_Parse(text);
    const Noise noise = read_noise(json);
    if (status == STATUS_OK && noise.count == 0)
        status = FAIL(&error, STATUS_BAD_INPUT, "%s holds no recording", words[1]);
    for (size_t run = 0; status == STATUS_OK && run < strtoul(words[2], NULL, 10); run++)
        status = play(&noise, run, strtod(words[3], NULL), strtod(words[4], NULL), &error);
    if (status != STATUS_OK)
        fprintf(stderr, "%s\n", error.message);
    for (size_t i = 0; i < noise.count; i++)
        for (size_t m = 0; m < TIME_COUNT; m++)
            pairs_destroy(&noise.rows[i].times[m]);
    free(noise.rows);
    cJSON_Delete(json);
    free(text);
    return status != STATUS_OK;
}
