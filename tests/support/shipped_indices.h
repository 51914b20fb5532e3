// For tests of one particular index. indices/index.h names only exhaustive search.
#pragma once

#include "indices/index.h"

extern const IndexType ivf_index, kmeans_index, nndescent_index, cagra_index;
