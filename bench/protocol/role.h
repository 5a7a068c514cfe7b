/* A subject's role in a comparison. Runs store it, so that reports do not depend on names. */
#ifndef PROTOCOL_ROLE_H
#define PROTOCOL_ROLE_H

enum role {
    ROLE_POLICY,    /* A policy that runs in one of libgrow's arrays. */
    ROLE_LIBRARY,   /* A third-party or user-supplied container. */
    ROLE_REFERENCE, /* A baseline, which a ranking never selects as its best entry. */
};

/* The names that a run directory stores, indexed by enum role. NULL-terminated. */
extern const char *const role_names[];

#endif
