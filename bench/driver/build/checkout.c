#include "driver/build/checkout.h"

#include "util/interrupt.h"
#include "util/paths.h"
#include "util/subprocess.h"

#include <errno.h>
#include <unistd.h>

constexpr int GIT_TIMEOUT_SECONDS = 300;

/*
 * Runs `argv`, a command that uses git, in `directory`, or in the working directory if `directory`
 * is NULL. Returns the output without trailing whitespace as a new string, or NULL with `error`
 * set.
 */
static char *run_git_command(const char *directory, const char *const *argv, GError **error)
{
    /* In a git hook, these variables may be relative to the hook's working directory. */
    static const char *const hook_variables[] = {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"};
    g_auto(GStrv) environment = g_get_environ();
    for (size_t i = 0; i < G_N_ELEMENTS(hook_variables); i++)
        environment = g_environ_unsetenv(environment, hook_variables[i]);
    const struct subprocess_options options = {.argv = argv,
                                               .environment = environment,
                                               .working_directory = directory,
                                               .timeout_seconds = GIT_TIMEOUT_SECONDS};
    char *output = subprocess_run(&options, nullptr, error);
    return output ? g_strchomp(output) : nullptr;
}

static char *find_repository_root(const char *directory, GError **error)
{
    const char *const argv[] = {"git", "rev-parse", "--show-toplevel", nullptr};
    return run_git_command(directory, argv, error);
}

static char *find_work_tree(const char *adapter_path, GError **error)
{
    g_autoptr(GError) git_error = nullptr;
    g_autofree char *current_top_level = find_repository_root(nullptr, &git_error);
    g_autofree char *resolved_path = resolve_path(adapter_path);
    if (current_top_level && get_relative_path(resolved_path, current_top_level))
        return resolve_path(current_top_level);

    g_autofree char *adapter_directory = g_path_get_dirname(adapter_path);
    g_autofree char *adapter_top_level = find_repository_root(adapter_directory, nullptr);
    if (adapter_top_level)
        return resolve_path(adapter_top_level);
    if (current_top_level)
        return resolve_path(current_top_level);
    return FAIL_NULL(error, EXIT_USAGE,
                     "--base-ref needs a git repository that contains the adapter: %s",
                     git_error->message);
}

static bool is_shallow_clone(const char *work_tree)
{
    const char *const argv[] = {"git", "rev-parse", "--is-shallow-repository", nullptr};
    g_autofree char *output = run_git_command(work_tree, argv, nullptr);
    return g_strcmp0(output, "true") == 0;
}

static char *resolve_commit(const char *work_tree, const char *ref, GError **error)
{
    g_autofree char *revision = g_strconcat(ref, "^{commit}", nullptr);
    const char *const argv[] = {"git",    "rev-parse", "--verify", "--end-of-options",
                                revision, nullptr};
    char *commit = run_git_command(work_tree, argv, nullptr);
    if (commit)
        return commit;
    return FAIL_NULL(error, EXIT_USAGE, "--base-ref: unknown ref '%s'; %s", ref,
                     is_shallow_clone(work_tree)
                         ? "this is a shallow clone, so run git fetch --unshallow, or set "
                           "fetch-depth: 0 for actions/checkout"
                         : "fetch it, or pass a branch, tag or commit");
}

static bool export_commit(const struct checkout *checkout, GError **error)
{
    g_autofree char *script = get_data_path("export_commit.sh");
    const char *const argv[] = {"/bin/sh", script, checkout->commit, checkout->root, nullptr};
    g_autofree char *output = run_git_command(checkout->work_tree, argv, error);
    if (!output)
        g_prefix_error(error, "--base-ref: cannot check out '%s': ", checkout->ref);
    return output != nullptr;
}

struct checkout *checkout_new(const char *adapter_path, const char *ref, GError **error)
{
    install_interrupt_handlers(); /* An interrupt must not leave the temporary directory behind. */
    g_autoptr(Checkout) checkout = g_new0(struct checkout, 1);
    checkout->ref = g_strdup(ref);
    checkout->work_tree = find_work_tree(adapter_path, error);
    if (!checkout->work_tree)
        return nullptr;
    checkout->commit = resolve_commit(checkout->work_tree, ref, error);
    if (!checkout->commit)
        return nullptr;
    checkout->temporary_directory = g_dir_make_tmp("growbench-XXXXXX", error);
    if (!checkout->temporary_directory)
        return nullptr;
    g_autofree char *resolved_directory = resolve_path(checkout->temporary_directory);
    checkout->root = g_build_filename(resolved_directory, "base", nullptr);
    g_mkdir_with_parents(checkout->root, 0700);
    return export_commit(checkout, error) ? g_steal_pointer(&checkout) : nullptr;
}

void checkout_free(struct checkout *checkout)
{
    if (checkout->temporary_directory)
        remove_directory_recursively(checkout->temporary_directory);
    g_free(checkout->ref);
    g_free(checkout->commit);
    g_free(checkout->work_tree);
    g_free(checkout->temporary_directory);
    g_free(checkout->root);
    g_free(checkout);
}

char *checkout_map_path(const struct checkout *checkout, const char *path)
{
    g_autofree char *resolved_path = resolve_path(path);
    const char *relative_path = get_relative_path(resolved_path, checkout->work_tree);
    if (!relative_path || get_relative_path(resolved_path, checkout->root))
        return nullptr;
    return g_build_filename(checkout->root, relative_path, nullptr);
}

bool checkout_link_path(const struct checkout *checkout, const char *path, GError **error)
{
    g_autofree char *link_path = checkout_map_path(checkout, path);
    if (!link_path || g_file_test(link_path, G_FILE_TEST_EXISTS | G_FILE_TEST_IS_SYMLINK))
        return true;

    /*
     * A committed symbolic link may point outside `checkout->root`, and files must not be created
     * outside `checkout->root`.
     */
    g_autofree char *link_directory = g_path_get_dirname(link_path);
    g_autofree char *ancestor = find_existing_ancestor(link_directory);
    g_autofree char *resolved_ancestor = resolve_path(ancestor);
    if (!get_relative_path(resolved_ancestor, checkout->root))
        return true;

    g_autofree char *target = resolve_path(path);
    if (g_mkdir_with_parents(link_directory, 0700) != 0 || symlink(target, link_path) != 0)
        return FAIL(error, EXIT_UNMEASURED, "cannot link %s into the base's checkout: %s", path,
                    g_strerror(errno));
    return true;
}
