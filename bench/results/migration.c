/*
 * The subject names here describe old runs. They must not be updated when a built-in subject is
 * renamed.
 */
#include "results/migration.h"

#include <glib.h>

/*
 * Sets "in_base" in each element of `entries` whose "reason" starts with "the base: ". That prefix
 * marked an error on the base side before the "in_base" key existed.
 */
static void mark_base_errors(json_t *entries)
{
    for (size_t i = 0; i < json_array_size(entries); i++) {
        json_t *entry = json_array_get(entries, i);
        const char *reason = json_string_value(json_object_get(entry, "reason"));
        if (reason && g_str_has_prefix(reason, "the base: "))
            json_object_set_new(entry, "in_base", json_true());
    }
}

/* Gives each element of `call_sites` that predates these keys an unknown source and shifts. */
static void add_unknown_source_and_shifts(json_t *call_sites)
{
    json_auto_t *defaults =
        json_pack("{ss ss ss ss ss sn sn sn sn ss}", "source_location", "", "source_function", "",
                  "library_location", "", "language", "C", "container", "", "shift_count",
                  "shifted_bytes", "shift_ms", "avoidable_shift_ms", "shift_op", "removal");
    for (size_t i = 0; i < json_array_size(call_sites); i++)
        json_object_update_missing(json_array_get(call_sites, i), defaults);
}

void migrate_metadata_json(json_t *object)
{
    add_unknown_source_and_shifts(json_object_get(object, "sites"));
    if (json_object_get(object, "tools")) /* A profile has no tools, and no warm times. */
        json_object_update_missing_new(object, json_pack("{ss}", "warm_heap", "empty"));
    if (json_object_get(object, "pairs"))
        json_object_update_missing_new(object, json_pack("{sf}", "interval_tail", 0.025));
    if (json_object_get(object, "peers"))
        return;

    json_t *containers = json_object();
    json_object_set_new(containers, "limit",
                        json_pack("{ss ss}", "role", "reference", "like", "tuned"));
    json_object_set_new(containers, "inline-doubling",
                        json_pack("{ss ss}", "role", "reference", "like", "doubling"));
    json_object_set_new(object, "peers", containers);
    json_object_set_new(object, "focus", json_string("tuned"));
    json_object_set_new(object, "by_make", json_true());
    mark_base_errors(json_object_get(object, "skipped"));
    mark_base_errors(json_object_get(object, "failed"));
}
