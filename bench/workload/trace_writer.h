/* Writes the trace format that trace.c reads. */
#ifndef WORKLOAD_TRACE_WRITER_H
#define WORKLOAD_TRACE_WRITER_H

#include <glib.h>
#include <grow/policy.h>

struct trace_output_row {
    size_t array_id;
    enum grow_op op;
    size_t count;
    size_t index;          /* Written only for GROW_OP_REMOVE and GROW_OP_INSERT. */
    bool has_state;        /* If false, the size and capacity cells are empty. */
    size_t size, capacity; /* The array's size and capacity after the op. */
};

/* Appends the comment that declares `elem_size`, and the header row, to `output`. */
void trace_write_header(GString *output, size_t elem_size);

void trace_write_row(GString *output, const struct trace_output_row *row);

/* Appends a `start` row to `output`. The row marks all earlier rows as setup. */
void trace_write_end_of_setup(GString *output);

#endif
