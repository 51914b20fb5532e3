// Recall against speed, drawn in plain text for a terminal or a log.
#pragma once

#include "harness/model/row.h"
#include "harness/support/text.h"

// Some row is ok. `winner` is one of the rows, or NULL.
void chart_add(const Results *results, double target, const cJSON *winner, Text *out);
