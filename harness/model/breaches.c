#include "harness/model/breaches.h"

#include "harness/report/tuning.h"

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

static Text demand_of(const Floor *floor) {
    Text text = {0};
    text_add(&text, "%s must be at %s %.9g, and ", floor->metric, floor->least ? "least" : "most",
             floor->bound);
    return text;
}

char *floor_breach(const Floor *floor, double value) {
    if (floor_holds(floor, value))
        return NULL;
    Text breach = demand_of(floor);
    if (isnan(value))
        text_add(&breach, "could not be checked: the row has no such figure");
    else
        text_add(&breach, "is %.9g", value);
    return text_take(&breach);
}

char *floor_breach_by_row(const Floor *floor, const cJSON *row) {
    if (row && row_is_ok(row))
        return floor_breach(floor, row_metric(row, floor->metric));
    Text breach = demand_of(floor);
    text_add(&breach, "could not be checked: the row's status is %s",
             row ? json_text(row, "status") : "missing");
    return text_take(&breach);
}

cJSON *row_list_breaches(const cJSON *row) {
    // To a tuning, floors are limits, and its verdict says which settings they set aside.
    if (row_is_of_tuning(row) || (row_is_skipped(row) && cJSON_IsTrue(json_get(row, "optional"))))
        return NULL;
    cJSON *list = NULL;
    const cJSON *stored;
    cJSON_ArrayForEach(stored, json_get(row, FLOORS_KEY)) {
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
