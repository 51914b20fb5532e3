// For code that needs this very index, and not whichever a user names.
#pragma once

#include "indices/index.h"

extern const IndexType cagra_index;
