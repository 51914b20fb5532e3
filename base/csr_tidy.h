#pragma once

#include "base/csr.h"

// Sorts each row, keeps the lightest of the arcs to one target, and closes the gaps.
MUST_CHECK Status csr_tidy(Csr *csr, Error *error);
