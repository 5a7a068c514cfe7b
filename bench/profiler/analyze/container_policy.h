/* The growth policies of the containers that the profiler recognizes. */
#ifndef PROFILER_ANALYZE_CONTAINER_POLICY_H
#define PROFILER_ANALYZE_CONTAINER_POLICY_H

#include "results/profile.h"

#include <grow/policy.h>

/*
 * Returns the built-in policy of `container`, or `doubling` if it has none. `python_minor_version`
 * selects the policy of a list.
 */
const struct grow_policy *get_container_policy(enum container_type container,
                                               int python_minor_version);

#endif
