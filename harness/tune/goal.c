// How rows and verdicts record the goal, so that a tuning is resumed only with the same one.
#include "harness/tune/tune.h"

static const struct {
    const char *member, *flag;
} names[] = {{"target", "--recall"},
             {"total_queries", "--total-queries"},
             {"max_size_mb", "--max-size"},
             {"max_build_s", "--max-build"},
             {"max_p99_ms", "--max-p99"}};

void goal_add_to_json(const Goal *goal, cJSON *object) {
    const double values[COUNT_OF(names)] = {goal->recall, (double)goal->total_queries,
                                            goal->max_size_mb, goal->max_build_s, goal->max_p99_ms};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (values[i] > 0)
            cJSON_AddNumberToObject(object, names[i].member, values[i]);
}

const char *goal_differs_in(const Goal *goal, const cJSON *saved) {
    cJSON *own = cJSON_CreateObject();
    goal_add_to_json(goal, own);
    const char *flag = NULL;
    for (size_t i = 0; i < COUNT_OF(names) && !flag; i++)
        if (!json_agree(own, saved, names[i].member))
            flag = names[i].flag;
    cJSON_Delete(own);
    return flag;
}
