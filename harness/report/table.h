// Rows sorted into tables, one for each dataset and question.
#pragma once

#include "harness/report/results.h"
#include "harness/suites/suite.h"
#include "harness/support/names.h"

struct ReportTable {
    const Suite *suite;
    size_t number;     // from 1
    const char *title; // may be ""
    char *caption;
    Names hardware; // a line for each device
    const cJSON **rows;
    size_t count;
};

typedef struct {
    ReportTable *tables;
    size_t count;
} Report;

// Borrows the rows. Where several runs measured one cell, each run's rows get a table of their own.
Report report_create(const Results *results);
void report_destroy(Report *report);
