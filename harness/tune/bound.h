// A lower confidence bound on recall that assumes nothing about how misses spread over queries.
// The bound is a test by betting. To test whether the mean recall is above m, stake a share of the
// capital on each query in turn, and get back recall / m for each unit staked. If the true mean is
// m or less, the capital cannot be expected to grow, so by Markov's inequality it reaches 1 / risk
// times its start with a probability of at most `risk`. Reaching that refutes m. Unlike a normal
// interval, this allows for rare queries that miss everything and are not in the sample.
#pragma once

#include <stddef.h>

// `hits[i]` queries found i of their `k` neighbours; the counts need not be whole. The true recall
// is below the result with a probability of at most `risk`.
double recall_bound(const double *hits, size_t k, double risk);

// The risk of the first, second, ... confirmation, from 0. However many there are, they sum to 1%.
double confirmation_risk(size_t attempt);

// The fewest queries that can confirm this recall, if none of them misses. Infinite for 1.
double least_confirming_queries(double recall);

// With this many, confirming costs little more recall than the target itself. Infinite for 1.
double ample_confirming_queries(double recall);
