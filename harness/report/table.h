// Rows sorted into tables, one for each dataset and question.
#pragma once

#include "harness/model/row.h"
#include "harness/model/suite.h"
#include "harness/support/names.h"

struct ReportTable {
    const Suite *suite;
    size_t number;     // from 1
    size_t run;        // how many tables of the same rows come before it
    const char *title; // may be ""
    char *caption;
    char *subject;  // see row_subject()
    Names hardware; // a line for each device
    Names peers;    // and for each external program that gave its version
    const cJSON **rows;
    size_t count;
};

typedef struct {
    size_t table; // its number
    char *name, *svg;
} Picture;

struct Report {
    const Results *results;
    ReportTable *tables;
    size_t count;
    Picture *pictures; // the plots that have been drawn
    size_t picture_count;
    Results copies; // of the rows that gained a figure from other rows; tables hold these instead
};

// Borrows the rows. Where several runs measured one cell, each run's rows get a table of their own.
Report report_create(const Results *results);
void report_destroy(Report *report);

const Suite *row_suite(const cJSON *row);

// A new string that is equal for the rows of one table, and for those of its other runs.
char *row_subject(const cJSON *row);

// With its unit.
Phrase column_heading(const Column *column);

// Adds a line that names the device that the row ran on, unless it was skipped.
void row_add_hardware(const cJSON *row, Names *hardware);
