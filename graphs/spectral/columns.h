// Vectors of float32 with a value for each vertex, which stay on their device.
#pragma once

#include "graphs/product.h"

typedef struct ColumnSteps ColumnSteps;

typedef struct {
    const ColumnSteps *steps;
    const Site *site;
    size_t rows, stride;
    size_t parts; // of a column, which are summed apart
    float *partial_sums;

    float *values;
    Product product;
    double *factor, *sums;

    ClProduct cl_product;
    struct {
        ClBuffer values, factor, sums, partial_sums, shares;
    } cl;
} Columns;

struct ColumnSteps {
    // The matrix has weights, none negative, and makes no vector longer.
    Status (*open)(const Job *job, const Csr *matrix, size_t count, Columns *columns, Error *error);
    Status (*write)(const Columns *columns, size_t column, const float *values, Error *error);
    Status (*read)(const Columns *columns, size_t column, float *values, Error *error);
    // By the matrix. `from` has unit length.
    Status (*multiply)(const Columns *columns, size_t from, size_t to, Error *error);
    // Fills `partial_sums`: for each part, the dot products of `column` with these.
    Status (*dot)(const Columns *columns, size_t column, size_t first, size_t count, Error *error);
    // Makes `to` the sum of these, each times its share. It may be one of them.
    Status (*mix)(const Columns *columns, size_t to, size_t first, size_t count,
                  const float *shares, Error *error);
};

extern const ColumnSteps cpu_columns, opencl_columns;
