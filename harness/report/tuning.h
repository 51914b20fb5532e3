// A tuning's verdict in words, the same for the terminal and for every saved format.
#pragma once

#include "harness/report/table.h"

// `verdict` is as tune/verdict.c makes it.
void tuning_add_verdict(const cJSON *verdict, Prose prose);

// The verdict of each tuning that has rows in the table, or else why there is none.
void tuning_add_verdicts(const ReportTable *table, Prose prose);
