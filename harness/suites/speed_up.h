// OpenCL's speed-up over the CPU, for a column's `relate`.
#pragma once

#include "harness/report/table.h"

// The CPU's time over this row's, where the table has the same method on both; or else NaN. The
// time is the suite's first column.
double opencl_speed_up(const ReportTable *table, const cJSON *row);
