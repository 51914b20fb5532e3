// A table's rows as curves, one for each series, and as the text that the plot scripts read.
#pragma once

#include "harness/report/table.h"

typedef struct {
    const cJSON *row;
    size_t series;
    double swept, recall, qps;
} CurvePoint;

typedef struct {
    CurvePoint *points; // by series, and then by the swept value
    size_t count;
    Names series;
} Curves;

// The measured rows of one mode that sweep this parameter. With NULL, all of them but those that
// sweep the batch, whose speeds are not those of a whole batch.
Curves curves_collect(const ReportTable *table, const char *mode, const char *swept);

// The row with the best recall of each build that has a size.
Curves curves_collect_builds(const ReportTable *table, const char *mode);

void curves_destroy(Curves *curves);

// Defines $curves, with the swept value and two metrics, and Name[], Style[] and OpenCL[].
void curves_add_points(Text *data, const Curves *curves, const char *const metrics[2],
                       Names *styles);

// Defines Values[], the swept values in order.
void curves_add_swept_values(Text *data, const Curves *curves);

// Defines $front, the points that no other beats on both recall and speed. Reorders the points.
void curves_add_front(Text *data, Curves *curves);
