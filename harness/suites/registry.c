// Every suite. A new one is a folder here, and an entry in this list.
#include "harness/suites/ann/ann.h"
#include "harness/suites/array/array.h"
#include "harness/suites/graph/graph.h"
#include "harness/suites/kmeans/kmeans.h"

const Suite *const suites[] = {&ann_suite, &kmeans_suite, &graph_suite, &array_suite, NULL};
