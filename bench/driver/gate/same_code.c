#include "driver/gate/same_code.h"

#include <gelf.h>

struct code_comparator {
    const char *head_directory, *base_directory;
    GMutex mutex;
    GHashTable *digests_by_path; /* A value is NULL for an unreadable file. */
};

struct code_comparator *code_comparator_new(const char *head_directory, const char *base_directory)
{
    struct code_comparator *comparator = g_new0(struct code_comparator, 1);
    comparator->head_directory = head_directory;
    comparator->base_directory = base_directory;
    g_mutex_init(&comparator->mutex);
    comparator->digests_by_path = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return comparator;
}

void code_comparator_free(struct code_comparator *comparator)
{
    g_hash_table_unref(comparator->digests_by_path);
    g_mutex_clear(&comparator->mutex);
    g_free(comparator);
}

/*
 * Adds the SHF_ALLOC sections of `elf` to `digest`. Skips debug information and notes, such as the
 * build ID, which depend on the build directory.
 */
static void hash_loaded_sections(GChecksum *digest, Elf *elf)
{
    for (Elf_Scn *section = elf_nextscn(elf, nullptr); section;
         section = elf_nextscn(elf, section)) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || !(header.sh_flags & SHF_ALLOC) ||
            header.sh_type == SHT_NOTE)
            continue;
        const GElf_Xword extent[] = {header.sh_addr, header.sh_size};
        g_checksum_update(digest, (const guchar *)extent, sizeof extent);
        const Elf_Data *data = elf_rawdata(section, nullptr);
        if (data && data->d_buf)
            g_checksum_update(digest, data->d_buf, (gssize)data->d_size);
    }
}

/*
 * Returns a new string with the digest of the loaded sections of the file at `path`, or of the
 * whole file if the file has no ELF sections. Returns NULL if `path` cannot be read.
 */
static char *compute_code_digest(const char *path)
{
    g_autofree char *contents = nullptr;
    size_t length;
    if (!g_file_get_contents(path, &contents, &length, nullptr))
        return nullptr;
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);
    elf_version(EV_CURRENT);
    Elf *elf = elf_memory(contents, length);
    if (elf_kind(elf) == ELF_K_ELF && elf_nextscn(elf, nullptr))
        hash_loaded_sections(digest, elf);
    else
        g_checksum_update(digest, (const guchar *)contents, (gssize)length);
    elf_end(elf);
    return g_strdup(g_checksum_get_string(digest));
}

static const char *ensure_code_digest(struct code_comparator *comparator, const char *path)
{
    [[maybe_unused]] g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&comparator->mutex);
    if (!g_hash_table_contains(comparator->digests_by_path, path))
        g_hash_table_insert(comparator->digests_by_path, g_strdup(path), compute_code_digest(path));
    return g_hash_table_lookup(comparator->digests_by_path, path);
}

static bool files_have_same_code(struct code_comparator *comparator, const char *head_path,
                                 const char *base_path)
{
    const char *head_digest = ensure_code_digest(comparator, head_path);
    return head_digest && g_strcmp0(head_digest, ensure_code_digest(comparator, base_path)) == 0;
}

static bool module_has_same_code(struct code_comparator *comparator, const char *name,
                                 size_t elem_size)
{
    char head_path[PATH_MAX], base_path[PATH_MAX];
    catalog_find_module(head_path, comparator->head_directory, name, elem_size);
    catalog_find_module(base_path, comparator->base_directory, name, elem_size);
    return files_have_same_code(comparator, head_path, base_path);
}

static bool worker_has_same_code(struct code_comparator *comparator, const char *name)
{
    g_autofree char *head_path = g_build_filename(comparator->head_directory, name, nullptr);
    g_autofree char *base_path = g_build_filename(comparator->base_directory, name, nullptr);
    return files_have_same_code(comparator, head_path, base_path);
}

bool case_has_same_code(struct code_comparator *comparator, const struct bench_case *bench_case,
                        const char *worker_name)
{
    if (!comparator->base_directory)
        return g_strcmp0(bench_case->base_module, bench_case->module) == 0;

    const size_t elem_size = bench_case->key.elem_size;
    const char *module_name = case_is_container(bench_case)
                                  ? bench_case->module
                                  : layout_get_module_name(&bench_case->layout);
    if (!worker_has_same_code(comparator, worker_name) ||
        !module_has_same_code(comparator, module_name, elem_size))
        return false;
    const bool preloads_huge_module = bench_case->allocator->huge_pages == HUGE_PAGES_ALWAYS;
    return !preloads_huge_module || module_has_same_code(comparator, "huge", elem_size);
}
