#include "driver/cases/subjects.h"

#include "util/intern.h"
#include "util/names.h"
#include "util/paths.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static const char file_prefix[] = "file:";
static const char container_prefix[] = "peer:";

/* Returns the canonical copy of `subject`. Policies and containers have separate namespaces. */
static const struct subject *intern_subject(struct subject subject)
{
    static GHashTable *subjects_by_name[2];
    GHashTable **table = &subjects_by_name[subject_is_container(&subject)];
    if (!*table)
        *table = g_hash_table_new(nullptr, nullptr);
    subject.name = intern_string(subject.name);
    if (!g_hash_table_contains(*table, subject.name))
        g_hash_table_insert(*table, (void *)subject.name, g_memdup2(&subject, sizeof subject));
    return g_hash_table_lookup(*table, subject.name);
}

const struct subject *get_policy_subject(const struct policy_spec *policy_spec)
{
    return intern_subject((struct subject){.name = policy_spec->text,
                                           .role = ROLE_POLICY,
                                           .module_name = policy_spec->worker_argument});
}

bool is_file_spec(const char *spec)
{
    return has_prefix_ignoring_case(spec, file_prefix);
}

static const struct subject *open_adapter(const char *path, GError **error)
{
    if (access(path, R_OK) != 0)
        return FAIL_NULL(error, EXIT_USAGE, "peer 'file:%s': cannot read the adapter: %s", path,
                         g_strerror(errno));
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return FAIL_NULL(error, EXIT_USAGE,
                         "peer 'file:%s': cannot read the adapter: it is a directory", path);

    g_autofree char *display_path = abbreviate_home_directory(path);
    g_autofree char *name = g_strconcat(file_prefix, display_path, nullptr);
    g_autofree char *absolute_path = g_canonicalize_filename(path, nullptr);
    /* The adapter's policy is unknown, and doubling approximates the cost of most containers. */
    return intern_subject((struct subject){.name = name,
                                           .role = ROLE_LIBRARY,
                                           .model_layout = GROW_LAYOUT_FLAT,
                                           .model_policy = "geometric:factor=2",
                                           .adapter_path = intern_string(absolute_path)});
}

static bool is_builtin_container(const char *name)
{
    return name_find_index(name, builtin_container_names) >= 0;
}

const struct subject *subject_open_container(const char *spec, bool is_from_command_line,
                                             GError **error)
{
    if (is_file_spec(spec)) {
        if (!is_from_command_line)
            return FAIL_NULL(error, EXIT_USAGE,
                             "peer '%s' is code, which is only compiled from the command line; "
                             "pass it with --peer",
                             spec);
        return open_adapter(spec + strlen(file_prefix), error);
    }
    if (!is_builtin_container(spec) && g_file_test(spec, G_FILE_TEST_IS_REGULAR))
        return FAIL_NULL(error, EXIT_USAGE, "unknown peer '%s'; for an adapter, write file:%s",
                         spec, spec);
    const int index = name_require_index("peer", spec, builtin_container_names, error);
    return index < 0 ? nullptr : intern_subject(builtin_containers[index]);
}

const struct subject *subject_open_spec(const char *spec, bool is_from_command_line, GError **error)
{
    if (has_prefix_ignoring_case(spec, container_prefix))
        return subject_open_container(spec + strlen(container_prefix), is_from_command_line, error);

    const bool is_container_name = is_builtin_container(spec);
    const struct policy_spec *policy_spec =
        policy_spec_open(spec, is_from_command_line, is_container_name ? nullptr : error);
    if (policy_spec)
        return get_policy_subject(policy_spec);
    return is_container_name ? subject_open_container(spec, is_from_command_line, error) : nullptr;
}
