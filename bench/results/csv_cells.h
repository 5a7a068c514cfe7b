/* Cell conversions that measurements.csv and ladders.csv share. */
#ifndef RESULTS_CSV_CELLS_H
#define RESULTS_CSV_CELLS_H

#include "util/csv.h"

/* Appends a header row with the NULL-terminated `column_names` to `output`. */
void append_csv_header(GString *output, const char *const *column_names);

/*
 * Returns the interned text of `cell`. If that text equals `previous`, which may be NULL, returns
 * `previous` without a lookup in the intern table.
 */
const char *intern_csv_cell(const char *cell, const char *previous);

#endif
