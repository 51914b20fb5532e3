// Turns the build of a graph under ip into a Euclidean build.
//
// If neighbours were chosen by inner product, a few long points would fill every list. So each row
// x is inverted about a point called the pole: it becomes y / |y|², for y = x - pole. The points
// with x·q > t form a half-space, and the inversion maps a half-space that does not contain the
// pole to a ball. The answers to a query therefore become Euclidean neighbours.
//
// Edges then favour the points that are far from the pole. A pole at the origin suits queries that
// resemble the data, but if the origin is distant, all rows are about equally far from it. So the
// pole moves from the mean towards the origin by one radius at most.
#pragma once

#include "vectors/store.h"

// The mean and the spread of some rows of a base.
typedef struct {
    double *mean;
    double length; // of the mean
    double radius; // the root-mean-square distance from it
    size_t dim;
} RowMoments;

// The caller frees the mean.
MUST_CHECK Status inversion_measure(const Vectors *base, const int32_t *ids, size_t count,
                                    RowMoments *moments, Error *error);

// Turns the mean into a pole, for queries like the rows or for `opposite` ones.
void inversion_place_pole(RowMoments *moments, bool opposite);

// Borrows the pole.
RowTransform inversion_about(const double *pole);
