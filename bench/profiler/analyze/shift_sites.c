#include "profiler/analyze/shift_sites.h"

#include "util/number.h"

#include <math.h>

/* Maps a key from format_shift_site_key to an element of `call_sites`. */
struct shift_site_index {
    GPtrArray *call_sites;
    GHashTable *call_sites_by_key;
};

/*
 * Returns a new key for `stack`. Unlike `call_site_key`, it omits the native library frames, which
 * differ between the growth and the shift of one insert.
 */
static char *format_shift_site_key(const struct call_stack *stack)
{
    return g_strdup_printf("%s %s %d", stack->user_frames, stack->source.library_location,
                           (int)stack->source.container);
}

/* Returns the call site for the shifts of `stack`, or NULL if they are not pops or inserts. */
static struct call_site_aggregate *get_or_create_shift_site(struct shift_site_index *index,
                                                            const struct call_stack *stack)
{
    if (stack->is_in_sort || !*stack->frames)
        return nullptr;
    g_autofree char *key = format_shift_site_key(stack);
    struct call_site_aggregate *site = g_hash_table_lookup(index->call_sites_by_key, key);
    if (!site) {
        site = call_site_aggregate_new(stack);
        g_ptr_array_add(index->call_sites, site);
        g_hash_table_insert(index->call_sites_by_key, g_steal_pointer(&key), site);
    }
    return site;
}

static void add_logged_shift_group(struct call_site_aggregate *site, const struct log_node *node)
{
    const struct log_shift_totals *totals = (const void *)(node + 1);
    if (!totals->count)
        return;
    const double ns_per_byte =
        totals->timed_bytes ? (double)totals->timed_ns / (double)totals->timed_bytes : NAN;
    const struct shift_group group = {.flags =
                                          node->key.flags & (SHIFT_IS_INSERT | SHIFT_IS_AT_HEAD),
                                      .count = (double)totals->count,
                                      .shifted_bytes = (double)totals->shifted_bytes,
                                      .distance_bytes = (double)totals->distance_bytes,
                                      .offset_bytes = (double)totals->offset_bytes,
                                      .ms = ns_per_byte * (double)totals->shifted_bytes / 1e6};
    g_array_append_val(site->shift_groups, group);
    site->shift_size_gcd = compute_gcd(site->shift_size_gcd, totals->size_gcd);
}

static void add_logged_shifts(struct shift_site_index *index, const struct profile_log *profile_log,
                              struct symbolizer *symbolizer)
{
    g_autoptr(GHashTable) call_sites_by_stack_id = g_hash_table_new(nullptr, nullptr);
    for (size_t i = 0; i < profile_log->shift_node_ids->len; i++) {
        const struct log_node *node =
            &profile_log->nodes[g_array_index(profile_log->shift_node_ids, uint32_t, i)];
        void *key = GUINT_TO_POINTER(node->key.parent_id), *site;
        if (!g_hash_table_lookup_extended(call_sites_by_stack_id, key, nullptr, &site)) {
            const struct call_stack stack =
                call_stack_symbolize(profile_log, symbolizer, node->key.parent_id);
            site = get_or_create_shift_site(index, &stack);
            g_hash_table_insert(call_sites_by_stack_id, key, site);
        }
        if (site)
            add_logged_shift_group(site, node);
    }
}

void add_shift_sites(GPtrArray *call_sites, const struct profile_log *profile_log,
                     const GArray *shift_loops, struct symbolizer *symbolizer)
{
    g_autoptr(GHashTable) call_sites_by_key =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    struct shift_site_index index = {call_sites, call_sites_by_key};
    for (size_t i = 0; i < call_sites->len; i++) {
        struct call_site_aggregate *site = call_sites->pdata[i];
        g_hash_table_insert(call_sites_by_key, format_shift_site_key(&site->stack), site);
    }
    add_logged_shifts(&index, profile_log, symbolizer);
    for (size_t i = 0; i < shift_loops->len; i++) {
        const struct shift_loop *loop = &g_array_index(shift_loops, struct shift_loop, i);
        const struct call_stack stack = call_stack_symbolize_loop(loop, symbolizer);
        struct call_site_aggregate *site = get_or_create_shift_site(&index, &stack);
        if (!site)
            continue;
        g_array_append_vals(site->shift_groups, loop->groups->data, loop->groups->len);
        site->shift_size_gcd = compute_gcd(site->shift_size_gcd, loop->elem_size);
    }
}
