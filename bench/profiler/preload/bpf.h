/* An interpreter for the subset of classic BPF that seccomp accepts. */
#ifndef PROFILER_PRELOAD_BPF_H
#define PROFILER_PRELOAD_BPF_H

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdint.h>

/*
 * Returns the action of `filter` for `call`, or SECCOMP_RET_KILL if `filter` ends without a
 * BPF_RET.
 */
uint32_t bpf_run_filter(const struct sock_fprog *filter, const struct seccomp_data *call);

#endif
