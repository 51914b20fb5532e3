// Roughly how long a table takes here: a model of its work, scaled by a brief probe.
#pragma once

#include "harness/model/row.h"
#include "harness/run/plan.h"

// Times a small exhaustive search, for the model's unit: seconds to scan one value.
MUST_CHECK Status estimate_probe(const Device *cpu, double *unit_s, Error *error);

// The model's work for one step, on its device.
Cost estimate_step_cost(const Config *config, const Step *step);

// Leaves out the cells that `counted` holds, and adds the others to it.
double estimate_seconds(const Plan *plan, double unit_s, Results *counted);
