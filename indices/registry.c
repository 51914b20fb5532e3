#include "indices/index.h"

const IndexType *const index_types[] = {
    &exhaustive_index, &ivf_index, &kmeans_index, &nndescent_index, &cagra_index, NULL,
};
