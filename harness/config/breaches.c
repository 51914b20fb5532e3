#include "harness/config/breaches.h"

#include <math.h>

cJSON *floor_to_json(const Floor *floor) {
    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "metric", floor->metric);
    cJSON_AddNumberToObject(json, floor->least ? "least" : "most", floor->bound);
    return json;
}

Floor floor_from_json(const cJSON *json) {
    const bool least = json_get(json, "least") != NULL;
    return (Floor){json_text(json, "metric"), least, json_number(json, least ? "least" : "most")};
}

// A new string. `outcome` and `detail` end the sentence.
static char *describe(const Floor *floor, const char *outcome, const char *detail) {
    return formatted("%s must be at %s %.9g, and %s%s", floor->metric,
                     floor->least ? "least" : "most", floor->bound, outcome, detail);
}

char *floor_breach(const Floor *floor, double value) {
    if (isnan(value))
        return describe(floor, "could not be checked: ", "the row has no such figure");
    return floor_holds(floor, value) ? NULL : describe(floor, "is ", phrase("%.9g", value).text);
}

char *floor_breach_by_row(const Floor *floor, const cJSON *row) {
    if (row_is_ok(row))
        return floor_breach(floor, row_metric(row, floor->metric));
    return describe(floor, "could not be checked: the row's status is ",
                    row ? json_text(row, "status") : "missing");
}

cJSON *row_list_breaches(const cJSON *row) {
    // To a tuning, floors are limits, and its verdict says which settings they set aside.
    if (row_is_of_tuning(row) || (row_is_skipped(row) && json_is_true(row, "optional")))
        return NULL;
    cJSON *list = NULL;
    for (const cJSON *stored = json_first(json_get(row, FLOORS_KEY)); stored;
         stored = stored->next) {
        const Floor floor = floor_from_json(stored);
        char *breach = floor_breach_by_row(&floor, row);
        if (breach && !list)
            list = cJSON_CreateArray();
        if (breach)
            cJSON_AddItemToArray(list, cJSON_CreateString(breach));
        free(breach);
    }
    return list;
}
