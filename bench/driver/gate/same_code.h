/* Detects gate cases whose head and base run the same machine code, and so differ only by noise. */
#ifndef DRIVER_GATE_SAME_CODE_H
#define DRIVER_GATE_SAME_CODE_H

#include "driver/cases/case_list.h"

/* Compares the files of two builds. It hashes each file once, and is thread-safe. */
struct code_comparator;

/*
 * Returns a new comparator. `head_directory` and `base_directory` contain the workers of the two
 * builds, and must outlive the comparator. `base_directory` is NULL if the base is each case's
 * `base_module`.
 */
struct code_comparator *code_comparator_new(const char *head_directory, const char *base_directory);
void code_comparator_free(struct code_comparator *comparator);

typedef struct code_comparator CodeComparator;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CodeComparator, code_comparator_free)

/*
 * Returns whether the executable `worker_name`, and every module that it loads for `bench_case`,
 * has the same code in the head and the base. If the `base_directory` of `comparator` is NULL,
 * compares only the paths `bench_case->module` and `bench_case->base_module`.
 */
bool case_has_same_code(struct code_comparator *comparator, const struct bench_case *bench_case,
                        const char *worker_name);

#endif
