#include "analysis/ranking.h"

#include <math.h>
#include <string.h>

struct ranking *ranking_new(enum ranking_cost cost)
{
    struct ranking *ranking = g_new(struct ranking, 1);
    *ranking = (struct ranking){.cost = cost,
                                .entries = g_array_new(false, false, sizeof(struct ranking_entry)),
                                .excluded_series = g_ptr_array_new()};
    return ranking;
}

void ranking_free(struct ranking *ranking)
{
    g_array_unref(ranking->entries);
    g_ptr_array_unref(ranking->excluded_series);
    g_free(ranking);
}

void ranking_add_series(struct ranking *ranking, const struct series *series, struct estimate value)
{
    if (!isfinite(value.median)) {
        g_ptr_array_add(ranking->excluded_series, (void *)series);
        return;
    }
    guint index = ranking->entries->len;
    while (index > 0 && ranking_get_entry(ranking, index - 1)->value.median > value.median)
        index--;
    const struct ranking_entry entry = {.series = series, .value = value};
    g_array_insert_val(ranking->entries, index, entry);
}

void ranking_add_exact_value(struct ranking *ranking, const struct series *series, double value)
{
    ranking_add_series(ranking, series,
                       (struct estimate){.median = value, .low = value, .high = value});
}

static int compare_entries_by_median_and_config(const void *a, const void *b)
{
    const struct ranking_entry *first = a, *second = b;
    if (first->value.median != second->value.median)
        return first->value.median < second->value.median ? -1 : 1;
    return second->series->is_primary_config - first->series->is_primary_config;
}

void ranking_deduplicate_policies(struct ranking *ranking)
{
    g_array_sort(ranking->entries, compare_entries_by_median_and_config);
    g_autoptr(GHashTable) ranked_policies = g_hash_table_new(nullptr, nullptr);
    guint index = 0;
    while (index < ranking->entries->len) {
        const struct series *series = ranking_get_series(ranking, index);
        if (series->is_container || g_hash_table_add(ranked_policies, (void *)series->key->subject))
            index++;
        else
            g_array_remove_index(ranking->entries, index);
    }
}

const struct series *ranking_get_best_series(const struct ranking *ranking)
{
    return ranking->entries->len ? ranking_get_series(ranking, 0) : nullptr;
}

double ranking_compute_second_to_first_ratio(const struct ranking *ranking)
{
    return ranking_get_entry(ranking, 1)->value.median /
           ranking_get_entry(ranking, 0)->value.median;
}

GPtrArray *ranking_find_ties(const struct ranking *ranking, size_t index)
{
    GPtrArray *tied_series = g_ptr_array_new();
    const struct estimate value = ranking_get_entry(ranking, index)->value;
    for (size_t i = index; i < ranking->entries->len; i++) {
        const struct ranking_entry *entry = ranking_get_entry(ranking, i);
        if (i == index || costs_are_tied(ranking->cost, value, entry->value))
            g_ptr_array_add(tied_series, (void *)entry->series);
    }
    return tied_series;
}

bool costs_are_tied(enum ranking_cost cost, struct estimate better, struct estimate worse)
{
    switch (cost) {
    case COST_TIME:
        return estimates_are_tied(better, worse);
    case COST_PEAK_HEAP:
        return worse.median < better.median * MIN_EFFECT_RATIO;
    case COST_UNUSED_FRACTION:
        /* Reports round with format_real(), so percentages that are printed as equal are tied. */
        return strcmp(format_real(100 * better.median).text,
                      format_real(100 * worse.median).text) == 0;
    }
    unreachable();
}
