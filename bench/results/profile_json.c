#include "results/profile_json.h"

#include "util/intern.h"
#include "util/names.h"

#include <math.h>

static json_t *encode_unsigned_integer(uint64_t value)
{
    return json_integer((json_int_t)MIN(value, INT64_MAX));
}

static json_t *encode_truncated_integer(double value)
{
    return json_integer((json_int_t)CLAMP(value, -0x1p62, 0x1p62));
}

/* These two functions encode NaN as null. */
static json_t *encode_optional_count(double count)
{
    return isfinite(count) ? encode_unsigned_integer(round_to_json_integer(count)) : json_null();
}

static json_t *encode_optional_real(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

/* Replaces the bytes of `text` that are not UTF-8, which a file name can contain. */
static json_t *encode_valid_string(const char *text)
{
    g_autofree char *valid_text = g_utf8_make_valid(text, -1);
    return json_string(valid_text);
}

static bool decode_json_string(const json_t *json, const char **value)
{
    *value = json_is_string(json) ? intern_string(json_string_value(json)) : nullptr;
    return *value != nullptr;
}

static bool decode_unsigned_integer(const json_t *json, uint64_t *value)
{
    *value = (uint64_t)json_integer_value(json);
    return json_is_integer(json) && json_integer_value(json) >= 0;
}

static bool decode_json_number(const json_t *json, double *value)
{
    *value = json_number_value(json);
    return json_is_number(json);
}

/* Decodes null as NaN. Returns false if `json` is neither null nor a nonnegative number. */
static bool decode_optional_number(const json_t *json, double *value)
{
    *value = NAN;
    return json_is_null(json) || (decode_json_number(json, value) && *value >= 0);
}

/* Returns the index in `names` of the string `json`, or -1. */
static int decode_name_index(const json_t *json, const char *const *names)
{
    return json_is_string(json) ? name_find_index(json_string_value(json), names) : -1;
}

/* The conversions for each type in results/call_site_fields.def. */
#define ENCODE_STRING encode_valid_string
#define ENCODE_INTEGER encode_unsigned_integer
#define ENCODE_REAL json_real
#define DECODE_STRING decode_json_string
#define DECODE_INTEGER decode_unsigned_integer
#define DECODE_REAL decode_json_number

static json_t *encode_call_site_change(const struct call_site_change *change)
{
    json_t *object = json_object();
    json_object_set_new(object, "kind", json_string(change_kind_names[change->kind]));
    json_object_set_new(object, "value", json_real(change->value));
    json_object_set_new(object, "rule", json_string(change->policy_spec));
    json_object_set_new(object, "saved_reallocs", encode_truncated_integer(change->saved_reallocs));
    json_object_set_new(object, "saved_ms", json_real(change->saved_ms));
    json_object_set_new(object, "saved_wasted_bytes",
                        encode_truncated_integer(change->saved_wasted_bytes));
    json_object_set_new(object, "saved_heap_bytes",
                        encode_truncated_integer(change->saved_heap_bytes));
    json_object_set_new(object, "saved_resident_bytes",
                        encode_truncated_integer(change->saved_resident_bytes));
    return object;
}

static void encode_call_site_source(const struct call_site_source *source, json_t *object)
{
    json_object_set_new(object, "source_location", encode_valid_string(source->location));
    json_object_set_new(object, "source_function", encode_valid_string(source->function_name));
    json_object_set_new(object, "library_location", encode_valid_string(source->library_location));
    json_object_set_new(object, "language", json_string(source_language_names[source->language]));
    json_object_set_new(object, "container", json_string(container_type_names[source->container]));
}

static void encode_call_site_shifts(const struct call_site_shifts *shifts, json_t *object)
{
    json_object_set_new(object, "shift_count", encode_optional_count(shifts->count));
    json_object_set_new(object, "shifted_bytes", encode_optional_count(shifts->bytes));
    json_object_set_new(object, "shift_ms", encode_optional_real(shifts->ms));
    json_object_set_new(object, "avoidable_shift_ms", encode_optional_real(shifts->avoidable_ms));
    json_object_set_new(object, "shift_op", json_string(shift_op_names[shifts->dominant_op]));
}

static json_t *encode_call_site(const struct call_site *call_site)
{
    json_t *object = json_object();
#define CALL_SITE_FIELD(type, name) \
    json_object_set_new(object, #name, ENCODE_##type(call_site->name));
#include "results/call_site_fields.def"
    encode_call_site_source(&call_site->source, object);
    encode_call_site_shifts(&call_site->shifts, object);
    json_t *changes = json_array();
    for (size_t i = 0; i < call_site->changes->len; i++)
        json_array_append_new(changes, encode_call_site_change(&g_array_index(
                                           call_site->changes, struct call_site_change, i)));
    json_object_set_new(object, "changes", changes);
    return object;
}

void profile_write_json(const struct profile *profile, json_t *object)
{
    json_t *warnings = json_array();
    for (size_t i = 0; i < profile->warnings->len; i++)
        json_array_append_new(warnings, json_string(profile->warnings->pdata[i]));

    json_t *program = json_object();
    json_object_set_new(program, "name", json_string(profile->program_name));
    json_object_set_new(program, "failure", json_string(profile->failure));
    json_object_set_new(program, "cpu_ms", json_real(profile->cpu_ms));
    json_object_set_new(program, "peak_bytes", encode_unsigned_integer(profile->peak_rss_bytes));
    json_object_set_new(program, "peak_heap_bytes",
                        encode_unsigned_integer(profile->peak_heap_bytes));
    json_object_set_new(program, "processes", encode_unsigned_integer(profile->process_count));
    json_object_set_new(program, "gaps", warnings);
    json_object_set_new(program, "lacks_a_program", json_boolean(profile->has_unprofiled_program));
    json_object_set_new(program, "has_shift_data", json_boolean(profile->has_shift_data));
    json_object_set_new(program, "has_shift_loop_data", json_boolean(profile->has_shift_loop_data));
    json_object_set_new(program, "stop_signal", json_integer(profile->stop_signal));
    json_object_set_new(object, "program", program);

    json_t *call_sites = json_array();
    for (size_t i = 0; i < profile->call_sites->len; i++)
        json_array_append_new(
            call_sites, encode_call_site(&g_array_index(profile->call_sites, struct call_site, i)));
    json_object_set_new(object, "sites", call_sites);
}

static bool decode_call_site_change(const json_t *object, struct call_site_change *change)
{
    const int kind = decode_name_index(json_object_get(object, "kind"), change_kind_names);
    if (kind < 0)
        return false;
    change->kind = (enum change_kind)kind;
    return decode_json_number(json_object_get(object, "value"), &change->value) &&
           decode_json_string(json_object_get(object, "rule"), &change->policy_spec) &&
           decode_json_number(json_object_get(object, "saved_reallocs"), &change->saved_reallocs) &&
           decode_json_number(json_object_get(object, "saved_ms"), &change->saved_ms) &&
           decode_json_number(json_object_get(object, "saved_wasted_bytes"),
                              &change->saved_wasted_bytes) &&
           decode_json_number(json_object_get(object, "saved_heap_bytes"),
                              &change->saved_heap_bytes) &&
           decode_json_number(json_object_get(object, "saved_resident_bytes"),
                              &change->saved_resident_bytes);
}

static bool decode_call_site_source(const json_t *object, struct call_site_source *source)
{
    const int language =
        decode_name_index(json_object_get(object, "language"), source_language_names);
    const int container =
        decode_name_index(json_object_get(object, "container"), container_type_names);
    if (language < 0 || container < 0)
        return false;
    source->language = (enum source_language)language;
    source->container = (enum container_type)container;
    return decode_json_string(json_object_get(object, "source_location"), &source->location) &&
           decode_json_string(json_object_get(object, "source_function"), &source->function_name) &&
           decode_json_string(json_object_get(object, "library_location"),
                              &source->library_location);
}

static bool decode_call_site_shifts(const json_t *object, struct call_site_shifts *shifts)
{
    const int op = decode_name_index(json_object_get(object, "shift_op"), shift_op_names);
    if (op < 0)
        return false;
    shifts->dominant_op = (enum shift_op)op;
    return decode_optional_number(json_object_get(object, "shift_count"), &shifts->count) &&
           decode_optional_number(json_object_get(object, "shifted_bytes"), &shifts->bytes) &&
           decode_optional_number(json_object_get(object, "shift_ms"), &shifts->ms) &&
           decode_optional_number(json_object_get(object, "avoidable_shift_ms"),
                                  &shifts->avoidable_ms);
}

static bool decode_call_site(const json_t *object, struct call_site *call_site)
{
    const json_t *changes = json_object_get(object, "changes");
    bool ok = json_is_array(changes) && decode_call_site_source(object, &call_site->source) &&
              decode_call_site_shifts(object, &call_site->shifts);
#define CALL_SITE_FIELD(type, name) \
    ok &= DECODE_##type(json_object_get(object, #name), &call_site->name);
#include "results/call_site_fields.def"
    for (size_t i = 0; ok && i < json_array_size(changes); i++) {
        struct call_site_change change = {};
        ok = decode_call_site_change(json_array_get(changes, i), &change);
        g_array_append_val(call_site->changes, change);
    }
    return ok;
}

static bool decode_program_summary(const json_t *object, struct profile *profile)
{
    profile->has_unprofiled_program = json_is_true(json_object_get(object, "lacks_a_program"));
    profile->has_shift_data = json_is_true(json_object_get(object, "has_shift_data"));
    profile->has_shift_loop_data = json_is_true(json_object_get(object, "has_shift_loop_data"));
    profile->stop_signal = (int)json_integer_value(json_object_get(object, "stop_signal"));
    const json_t *warnings = json_object_get(object, "gaps");
    for (size_t i = 0; i < json_array_size(warnings); i++) {
        const char *warning = json_string_value(json_array_get(warnings, i));
        if (!warning)
            return false;
        g_ptr_array_add(profile->warnings, g_strdup(warning));
    }
    return decode_json_string(json_object_get(object, "name"), &profile->program_name) &&
           decode_json_string(json_object_get(object, "failure"), &profile->failure) &&
           decode_json_number(json_object_get(object, "cpu_ms"), &profile->cpu_ms) &&
           decode_unsigned_integer(json_object_get(object, "peak_bytes"),
                                   &profile->peak_rss_bytes) &&
           decode_unsigned_integer(json_object_get(object, "peak_heap_bytes"),
                                   &profile->peak_heap_bytes) &&
           decode_unsigned_integer(json_object_get(object, "processes"), &profile->process_count);
}

bool profile_read_json(struct profile *profile, const json_t *object)
{
    *profile = (struct profile){.warnings = g_ptr_array_new_with_free_func(g_free),
                                .call_sites = call_sites_new()};
    const json_t *call_sites = json_object_get(object, "sites");
    bool ok = json_is_array(call_sites) &&
              decode_program_summary(json_object_get(object, "program"), profile);
    for (size_t i = 0; ok && i < json_array_size(call_sites); i++) {
        struct call_site call_site = {
            .changes = g_array_new(false, false, sizeof(struct call_site_change))};
        ok = decode_call_site(json_array_get(call_sites, i), &call_site);
        g_array_append_val(profile->call_sites, call_site);
    }
    return ok;
}
