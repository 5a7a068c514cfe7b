/* Adapts the user's compiler flags to a build in a temporary directory. */
#ifndef DRIVER_BUILD_FLAGS_H
#define DRIVER_BUILD_FLAGS_H

#include "driver/build/checkout.h"

/*
 * Adds the flags in the environment variable `variable` to `command`. Makes paths absolute, and
 * omits flags that write extra files. If `base` is not NULL, paths into the work tree are
 * redirected to `base`, and BASE_`variable`, if set, replaces `variable`. Returns false and sets
 * `error` if the value has invalid shell quoting.
 */
bool add_user_flags(GStrvBuilder *command, const char *variable, const struct checkout *base,
                    GError **error);

#endif
