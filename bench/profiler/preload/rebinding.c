#include "profiler/preload/rebinding.h"

#include "profiler/preload/runtime.h"

struct dynamic_symbol_table {
    uintptr_t load_address;
    ElfW(Sym) * symbols;
    const uint32_t *gnu_hash;
};

/* Returns the table that the entry `tag` in the dynamic section of `object` points to, or NULL. */
static void *find_dynamic_table(const struct link_map *object, ElfW(Sxword) tag)
{
    for (const ElfW(Dyn) *entry = object->l_ld; entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag != tag)
            continue;
        /* The dynamic linker relocates these entries on most architectures, but not on all. */
        const bool is_relocated = entry->d_un.d_ptr >= object->l_addr;
        return (void *)(entry->d_un.d_ptr + (is_relocated ? 0 : object->l_addr));
    }
    return nullptr;
}

/* Returns the PT_LOAD segment of `object` that contains `address`, or NULL. */
static const ElfW(Phdr) * find_load_segment(const struct link_map *object, const void *address)
{
    const ElfW(Ehdr) *header = (const void *)object->l_addr;
    const ElfW(Phdr) *segments = (const void *)(object->l_addr + header->e_phoff);
    for (size_t i = 0; i < header->e_phnum; i++) {
        if (segments[i].p_type == PT_LOAD &&
            (uintptr_t)address - object->l_addr - segments[i].p_vaddr < segments[i].p_memsz)
            return &segments[i];
    }
    return nullptr;
}

/*
 * Looks up `name` in `table->gnu_hash`, and changes each symbol whose address is `original` to
 * `replacement`. No symbol matches if another preloaded library also interposes `name`.
 */
static void rebind_symbol(const struct dynamic_symbol_table *table, const char *name,
                          uintptr_t original, uintptr_t replacement)
{
    const uint32_t bucket_count = table->gnu_hash[0];
    const uint32_t first_hashed_index = table->gnu_hash[1];
    const uint32_t bloom_word_count = table->gnu_hash[2];
    const uint32_t *buckets = table->gnu_hash + 4 + bloom_word_count * sizeof(ElfW(Addr)) / 4;
    const uint32_t *chains = buckets + bucket_count;
    uint32_t hash = 5381;
    for (; *name; name++)
        hash = hash * 33 + (unsigned char)*name;
    for (uint32_t i = buckets[hash % bucket_count]; i;
         i = chains[i - first_hashed_index] & 1 ? 0 : i + 1) {
        if ((chains[i - first_hashed_index] | 1) == (hash | 1) &&
            table->load_address + table->symbols[i].st_value == original)
            table->symbols[i].st_value = replacement - table->load_address;
    }
}

void rebind_libc_symbols(const struct link_map *libc)
{
    const struct dynamic_symbol_table table = {.load_address = libc->l_addr,
                                               .symbols = find_dynamic_table(libc, DT_SYMTAB),
                                               .gnu_hash = find_dynamic_table(libc, DT_GNU_HASH)};
    const ElfW(Phdr) *segment = table.gnu_hash ? find_load_segment(libc, table.symbols) : nullptr;
    if (!segment)
        return;
    const long start = (long)((libc->l_addr + segment->p_vaddr) & -runtime.page_bytes);
    const long bytes = (long)(libc->l_addr + segment->p_vaddr + segment->p_memsz) - start;
    const long protection = PROT_READ | (segment->p_flags & PF_X ? PROT_EXEC : 0) |
                            (segment->p_flags & PF_W ? PROT_WRITE : 0);
    if (TRY_SYSCALL(mprotect, start, bytes, protection | PROT_WRITE) != 0)
        return;
#define REBIND_FUNCTION(name) \
    rebind_symbol(&table, #name, (uintptr_t)REAL(name), (uintptr_t)(name));
    FOR_EACH_INTERPOSED_FUNCTION(REBIND_FUNCTION)
    TRY_SYSCALL(mprotect, start, bytes, protection);
}
