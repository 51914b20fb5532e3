// By -dot a few long points would fill every list. So under ip the edges are Euclidean, between the
// inverted rows y / |y|², for y = x - pole. That turns a half-space x·q > t without the pole into a
// ball, whose points are neighbours.
//
// Edges then favour the points that are far from the pole. The origin suits queries like the data,
// but from a distant one all rows are about equally far. So the pole stays near the mean.
#pragma once

#include "vectors/store.h"

// Of some rows of a base.
typedef struct {
    double *mean;
    double length; // of the mean
    double radius; // the root-mean-square distance from it
    size_t dim;
} Spread;

// The caller frees the mean.
MUST_CHECK Status inversion_measure(const Vectors *base, const int32_t *ids, size_t count,
                                    Spread *spread, Error *error);

// Turns the mean into a pole, for queries like the rows or for `opposite` ones.
void inversion_place_pole(Spread *spread, bool opposite);

// Borrows the pole.
RowTransform inversion_about(const double *pole);
