#include "analysis/change_selection.h"

#include "analysis/diagnosis.h"

#include <stddef.h>

/* The savings threshold. Savings below MIN_SIGNIFICANT_MS or MIN_SIGNIFICANT_BYTES do not count. */
constexpr double MIN_SAVED_COST_SHARE = 0.02;

/*
 * The weight of the savings of CHANGE_RESERVE, which requires each length in advance, and of
 * CHANGE_INLINE, which requires another container. CHANGE_FACTOR or CHANGE_INITIAL_CAPACITY is
 * preferred if it saves more than this fraction of their savings.
 */
constexpr double INVASIVE_CHANGE_WEIGHT = 0.5;

/* The cost of a non-resident byte of unused capacity, relative to a resident byte. */
constexpr double NONRESIDENT_BYTE_WEIGHT = 1.0 / 16;

/* Added to the score if meets_savings_threshold(), so that such changes rank first. */
constexpr double SAVINGS_THRESHOLD_SCORE_BONUS = 1;

static bool has_change_of_kind(const struct call_site *call_site, enum change_kind kind)
{
    for (size_t i = 0; i < call_site->changes->len; i++) {
        if (g_array_index(call_site->changes, struct call_site_change, i).kind == kind)
            return true;
    }
    return false;
}

/* Returns the mask of the change kinds that the interface of the container of `call_site` allows.
 */
static unsigned get_container_change_kinds(const struct call_site *call_site)
{
    constexpr unsigned PREALLOCATION_KINDS =
        1U << CHANGE_RESERVE | 1U << CHANGE_INITIAL_CAPACITY | 1U << CHANGE_INLINE;
    switch (call_site->source.container) {
    case CONTAINER_UNKNOWN:
        return call_site->source.language == LANGUAGE_PYTHON ? 0 : ALL_CHANGE_KINDS;
    case CONTAINER_STD_VECTOR:
    case CONTAINER_STD_STRING:
    case CONTAINER_RUST_VEC:
    case CONTAINER_RUST_STRING:
        /* If a reserve causes the quadratic growth, more preallocation would only hide the cause.
         */
        if (call_site->is_quadratic && has_change_of_kind(call_site, CHANGE_REMOVE_RESERVE))
            return ALL_CHANGE_KINDS & ~(1U << CHANGE_FACTOR | PREALLOCATION_KINDS);
        return ALL_CHANGE_KINDS & ~(1U << CHANGE_FACTOR);
    case CONTAINER_STD_DEQUE: /* Has no reserve(). */
        return 0;
    case CONTAINER_RUST_VEC_DEQUE:
        return ALL_CHANGE_KINDS & ~(1U << CHANGE_FACTOR | 1U << CHANGE_DEQUE);
    case CONTAINER_PYTHON_LIST:
        return 1U << CHANGE_DEQUE | 1U << CHANGE_SHRINK_TO_FIT | 1U << CHANGE_JOIN;
    case CONTAINER_PYTHON_STR:
    case CONTAINER_PYTHON_BYTES:
        return 1U << CHANGE_JOIN;
    case CONTAINER_PYTHON_BYTEARRAY:
    case CONTAINER_PYTHON_ARRAY:
        return 1U << CHANGE_DEQUE;
    case CONTAINER_TYPE_COUNT:
        break;
    }
    unreachable();
}

unsigned call_site_get_offered_change_kinds(const struct call_site *call_site)
{
    unsigned kind_mask = get_container_change_kinds(call_site);
    /* The user cannot change the growth factor of a standard library. */
    if (call_site->is_in_library)
        kind_mask &= ~(1U << CHANGE_FACTOR);
    /* Inserts and removals in the middle are O(n) in a deque too. */
    const enum shift_op op = call_site->shifts.dominant_op;
    if (op != SHIFT_HEAD_POP && op != SHIFT_HEAD_INSERT)
        kind_mask &= ~(1U << CHANGE_DEQUE);
    /* A shrink leaves the growth quadratic. */
    if (call_site->is_quadratic)
        kind_mask &= ~(1U << CHANGE_SHRINK_TO_FIT);
    return kind_mask;
}

bool meets_savings_threshold(const struct profile *profile, double ms, double resident_bytes)
{
    const double significant_ms = ms >= MIN_SIGNIFICANT_MS ? ms : MIN(ms, 0);
    const double significant_bytes =
        resident_bytes >= MIN_SIGNIFICANT_BYTES ? resident_bytes : MIN(resident_bytes, 0);
    return profile_compute_cost_share(profile, significant_ms, significant_bytes) >=
           MIN_SAVED_COST_SHARE;
}

static double compute_change_score(const struct call_site_change *change,
                                   const struct profile *profile)
{
    const double nonresident_bytes = change->saved_heap_bytes - change->saved_resident_bytes;
    const double bytes = change->saved_resident_bytes + nonresident_bytes * NONRESIDENT_BYTE_WEIGHT;
    const bool is_invasive = change->kind == CHANGE_RESERVE || change->kind == CHANGE_INLINE;
    const double score = profile_compute_cost_share(profile, change->saved_ms, bytes) *
                         (is_invasive ? INVASIVE_CHANGE_WEIGHT : 1);
    return meets_savings_threshold(profile, change->saved_ms, change->saved_resident_bytes)
               ? score + SAVINGS_THRESHOLD_SCORE_BONUS
               : score;
}

const struct call_site_change *call_site_find_best_change_in(const struct call_site *call_site,
                                                             const struct profile *profile,
                                                             unsigned kind_mask)
{
    const struct call_site_change *best_change = nullptr;
    double best_score = 0;
    for (size_t i = 0; i < call_site->changes->len; i++) {
        const struct call_site_change *change =
            &g_array_index(call_site->changes, struct call_site_change, i);
        if (!(kind_mask & 1U << change->kind))
            continue;
        const double score = compute_change_score(change, profile);
        if (!best_change || score > best_score) {
            best_change = change;
            best_score = score;
        }
    }
    return best_change;
}

const struct call_site_change *call_site_find_best_change(const struct call_site *call_site,
                                                          const struct profile *profile)
{
    unsigned kind_mask = call_site_get_offered_change_kinds(call_site);
    if (diagnose_call_site(call_site, profile) == DIAGNOSIS_ELEMENT_SHIFT)
        kind_mask &= 1U << CHANGE_DEQUE; /* No other change affects the shifts. */
    return call_site_find_best_change_in(call_site, profile, kind_mask);
}
