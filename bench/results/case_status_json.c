#include "results/case_status_json.h"

#include "util/intern.h"
#include "util/paths.h"

#define ENTRY_FORMAT "{ss ss ss ss ss so so ss}"

static const struct status_array {
    const char *key;
    size_t reason_offset; /* The offset of the reason field in struct case_result. */
    void (*set_reason)(struct case_result *result, const char *reason);
    bool is_optional; /* True if `key` is absent from runs of early versions. */
} status_arrays[] = {
    {"skipped", offsetof(struct case_result, skip_reason), case_result_mark_skipped},
    {"failed", offsetof(struct case_result, failure_reason), case_result_mark_failed},
    {"incomplete", offsetof(struct case_result, incomplete_reason), case_result_mark_incomplete,
     .is_optional = true},
};

/*
 * Returns `size` as a JSON value. A `size` above 2^53 becomes a string, since many JSON readers
 * would round it to a double.
 */
static json_t *encode_size_as_json(size_t size)
{
    if (size == NO_SIZE)
        return json_null();
    if (size > UINT64_C(1) << 53)
        return json_string(format_integer(size).text);
    return json_integer((json_int_t)size);
}

static bool decode_size_from_json(const json_t *value, size_t *size)
{
    if (json_is_string(value))
        return !parse_size(json_string_value(value), size);
    *size = json_is_null(value) ? NO_SIZE : (size_t)json_integer_value(value);
    return json_is_null(value) || json_is_integer(value);
}

static json_t *encode_case_status_entry(const struct case_result *result, const char *reason)
{
    const struct case_key *key = &result->key;
    g_autofree char *public_reason = abbreviate_home_directory(reason);
    json_t *entry = json_pack(ENTRY_FORMAT, "subject", key->subject, "layout", key->layout, "move",
                              key->resize_method, "malloc", key->allocator, "workload",
                              key->workload, "n", encode_size_as_json(key->n), "elem_size",
                              encode_size_as_json(key->elem_size), "reason", public_reason);
    if (result->is_base_error)
        json_object_set_new(entry, "in_base", json_true());
    if (result->lacks_op)
        json_object_set_new(entry, "lacks_op", json_true());
    return entry;
}

void case_statuses_write_json(const struct run *run, json_t *object)
{
    for (size_t i = 0; i < G_N_ELEMENTS(status_arrays); i++) {
        json_t *entries = json_array();
        for (size_t j = 0; j < run->results->len; j++) {
            const struct case_result *result = run->results->pdata[j];
            const char *reason = G_STRUCT_MEMBER(char *, result, status_arrays[i].reason_offset);
            if (reason)
                json_array_append_new(entries, encode_case_status_entry(result, reason));
        }
        json_object_set_new(object, status_arrays[i].key, entries);
    }
}

static bool read_case_status_entry(struct run *run, json_t *entry, const struct status_array *array)
{
    struct case_key key;
    const char *reason;
    json_t *n, *elem_size;
    if (json_unpack(entry, ENTRY_FORMAT, "subject", &key.subject, "layout", &key.layout, "move",
                    &key.resize_method, "malloc", &key.allocator, "workload", &key.workload, "n",
                    &n, "elem_size", &elem_size, "reason", &reason) != 0)
        return false;
    if (!decode_size_from_json(n, &key.n) || !decode_size_from_json(elem_size, &key.elem_size))
        return false;
    const char **strings[] = {&key.subject, &key.layout, &key.resize_method, &key.allocator,
                              &key.workload};
    for (size_t i = 0; i < G_N_ELEMENTS(strings); i++)
        *strings[i] = intern_string(*strings[i]);

    struct case_result *result = run_ensure_result(run, &key);
    result->is_base_error |= json_is_true(json_object_get(entry, "in_base"));
    result->lacks_op |= json_is_true(json_object_get(entry, "lacks_op"));
    array->set_reason(result, reason);
    return true;
}

bool case_statuses_read_json(struct run *run, const json_t *object)
{
    for (size_t i = 0; i < G_N_ELEMENTS(status_arrays); i++) {
        const struct status_array *array = &status_arrays[i];
        const json_t *entries = json_object_get(object, array->key);
        if (!entries && array->is_optional)
            continue;
        if (!json_is_array(entries))
            return false;
        for (size_t j = 0; j < json_array_size(entries); j++) {
            if (!read_case_status_entry(run, json_array_get(entries, j), array))
                return false;
        }
    }
    return true;
}
