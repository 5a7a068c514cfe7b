#include "profiler/symbolize/symbolizer.h"

#include "profiler/symbolize/demangle.h"
#include "util/intern.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <string.h>

/*
 * The addresses [start, end) of a function or a compilation unit. Sorted tables of these replace
 * libdw's lookups, which scan every symbol on each call and find no unit in Clang or rustc output.
 */
struct address_range {
    uint64_t start, end;
    const char *symbol; /* Set for a function. */
    Dwarf_Die unit;     /* Set for a compilation unit. */
};

/* An executable or a shared library. */
struct elf_module {
    char *name;
    Dwfl *session;
    GArray *function_ranges, *unit_ranges; /* Of struct address_range, sorted by `start`. */
    Dwarf_Addr bias;
    GHashTable *frames_by_address;
    bool is_libc, is_standard_library;
};

struct symbolizer {
    GHashTable *modules_by_path;
};

/* A source location. `path` is NULL or `line` is 0 if the location is unknown. */
struct source_line {
    const char *path;
    int line;
};

static int compare_range_starts(const void *a, const void *b)
{
    const struct address_range *first = a, *second = b;
    return (first->start > second->start) - (first->start < second->start);
}

/* Returns the element of the sorted `ranges` that contains `address`, or NULL. */
static struct address_range *find_address_range(const GArray *ranges, uint64_t address)
{
    guint low = 0, high = ranges->len;
    while (low < high) {
        const guint middle = low + (high - low) / 2;
        if (g_array_index(ranges, struct address_range, middle).start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == 0)
        return nullptr;
    struct address_range *range = &g_array_index(ranges, struct address_range, low - 1);
    return address < range->end ? range : nullptr;
}

static void read_function_ranges(struct elf_module *module, Dwfl_Module *file)
{
    for (int i = dwfl_module_getsymtab(file) - 1; i >= 0; i--) {
        GElf_Sym symbol;
        GElf_Addr start;
        const char *name =
            dwfl_module_getsym_info(file, i, &symbol, &start, nullptr, nullptr, nullptr);
        if (!name || !symbol.st_size || GELF_ST_TYPE(symbol.st_info) != STT_FUNC)
            continue;
        const struct address_range range = {
            .start = start, .end = start + symbol.st_size, .symbol = name};
        g_array_append_val(module->function_ranges, range);
    }
    g_array_sort(module->function_ranges, compare_range_starts);
}

static void read_unit_ranges(struct elf_module *module, Dwfl_Module *file)
{
    for (Dwarf_Die *unit = dwfl_module_nextcu(file, nullptr, &module->bias); unit;
         unit = dwfl_module_nextcu(file, unit, &module->bias)) {
        struct address_range range = {.unit = *unit};
        Dwarf_Addr base;
        for (ptrdiff_t offset = dwarf_ranges(unit, 0, &base, &range.start, &range.end); offset > 0;
             offset = dwarf_ranges(unit, offset, &base, &range.start, &range.end)) {
            if (range.start)
                g_array_append_val(module->unit_ranges, range);
        }
    }
    g_array_sort(module->unit_ranges, compare_range_starts);
}

/*
 * Returns a new module. Its `function_ranges` and `unit_ranges` are empty if `path` is not a
 * readable ELF file.
 */
static struct elf_module *open_elf_module(const char *path)
{
    static const Dwfl_Callbacks callbacks = {.find_elf = dwfl_build_id_find_elf,
                                             .find_debuginfo = dwfl_standard_find_debuginfo};
    char *name = *path ? g_filename_display_basename(path) : g_strdup("?");
    const bool is_libc = g_str_has_prefix(name, "libc.so") || g_str_has_prefix(name, "ld-linux");
    struct elf_module *module = g_new(struct elf_module, 1);
    *module = (struct elf_module){
        .name = name,
        .session = dwfl_begin(&callbacks),
        .function_ranges = g_array_new(false, false, sizeof(struct address_range)),
        .unit_ranges = g_array_new(false, false, sizeof(struct address_range)),
        .frames_by_address =
            g_hash_table_new_full(nullptr, nullptr, nullptr, (GDestroyNotify)g_array_unref),
        .is_libc = is_libc,
        .is_standard_library =
            is_libc || g_str_has_prefix(name, "libstdc++.so") || g_str_has_prefix(name, "libc++")};
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return module;
    Dwfl_Module *file = dwfl_report_elf(module->session, name, path, -1, 0, true);
    if (!file || dwfl_report_end(module->session, nullptr, nullptr) != 0)
        return module;
    read_function_ranges(module, file);
    /*
     * Skip the `unit_ranges` of a standard library: its line tables are expensive to decompress,
     * and do not locate user code.
     */
    if (!module->is_standard_library)
        read_unit_ranges(module, file);
    return module;
}

static void close_elf_module(void *element)
{
    struct elf_module *module = element;
    g_hash_table_unref(module->frames_by_address);
    g_array_unref(module->function_ranges);
    g_array_unref(module->unit_ranges);
    dwfl_end(module->session);
    g_free(module->name);
    g_free(module);
}

struct symbolizer *symbolizer_new(void)
{
    /* Prevents libdw from sending the build IDs of the user's files to a debuginfod server. */
    g_unsetenv("DEBUGINFOD_URLS");
    struct symbolizer *symbolizer = g_new(struct symbolizer, 1);
    symbolizer->modules_by_path =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, close_elf_module);
    return symbolizer;
}

void symbolizer_free(struct symbolizer *symbolizer)
{
    g_hash_table_unref(symbolizer->modules_by_path);
    g_free(symbolizer);
}

/*
 * Appends to `scopes` the DIEs of the functions under `parent` that contain `address`, outermost
 * first. Returns whether any scope under `parent` contains `address`.
 */
static bool find_function_scopes(Dwarf_Die *parent, Dwarf_Addr address, GArray *scopes)
{
    Dwarf_Die die;
    for (int status = dwarf_child(parent, &die); status == 0;
         status = dwarf_siblingof(&die, &die)) {
        const int tag = dwarf_tag(&die);
        const bool is_function = tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine;
        if (tag == DW_TAG_namespace && find_function_scopes(&die, address, scopes))
            return true;
        if ((is_function || tag == DW_TAG_lexical_block) && dwarf_haspc(&die, address) > 0) {
            if (is_function)
                g_array_append_val(scopes, die);
            find_function_scopes(&die, address, scopes);
            return true;
        }
    }
    return false;
}

/*
 * As find_function_scopes, but searches the classes that are local to a function, such as lambdas.
 * Their member functions are nested in a DIE that does not contain `address`.
 */
static bool find_local_class_scopes(Dwarf_Die *parent, Dwarf_Addr address, GArray *scopes)
{
    Dwarf_Die die;
    for (int status = dwarf_child(parent, &die); status == 0;
         status = dwarf_siblingof(&die, &die)) {
        const int tag = dwarf_tag(&die);
        const bool is_class = tag == DW_TAG_structure_type || tag == DW_TAG_class_type;
        if (is_class && find_function_scopes(&die, address, scopes))
            return true;
        if ((tag == DW_TAG_namespace || tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block ||
             (is_class && dwarf_tag(parent) != DW_TAG_namespace)) &&
            find_local_class_scopes(&die, address, scopes))
            return true;
    }
    return false;
}

/*
 * Returns the string attribute `name` of `die`, or of its abstract origin or specification. Returns
 * NULL if none of them has the attribute.
 */
static const char *get_string_attribute(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

/* Returns the integer attribute `name` of `die`, or 0 if it is absent. */
static Dwarf_Word get_integer_attribute(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word value = 0;
    return dwarf_formudata(dwarf_attr(die, name, &attribute), &value) == 0 ? value : 0;
}

/* Replaces `die` with the DIE that its attribute `name` refers to. Returns false if it has none. */
static bool follow_reference(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formref_die(dwarf_attr_integrate(die, name, &attribute), die) != nullptr;
}

/* Returns sizeof(T) if `function` is a member function of std::vector<T>. Otherwise returns 0. */
static size_t get_class_argument_size(Dwarf_Die function)
{
    Dwarf_Die die = function; /* In turn: `this`, its type, the class and the class's children. */
    if (!follow_reference(&die, DW_AT_object_pointer) || !follow_reference(&die, DW_AT_type) ||
        dwarf_peel_type(&die, &die) != 0 || !follow_reference(&die, DW_AT_type) ||
        !dwarf_diename(&die) || !g_str_has_prefix(dwarf_diename(&die), "vector<"))
        return 0;
    int status = dwarf_child(&die, &die);
    while (status == 0 && dwarf_tag(&die) != DW_TAG_template_type_parameter)
        status = dwarf_siblingof(&die, &die);
    Dwarf_Word size;
    if (status != 0 || !follow_reference(&die, DW_AT_type) ||
        dwarf_aggregate_size(&die, &size) != 0)
        return 0;
    return size;
}

static bool is_standard_library_source(const char *path)
{
    return path && (strstr(path, "/include/c++/") || g_str_has_prefix(path, "/rustc/") ||
                    g_str_has_suffix(path, "_fortified.h"));
}

/*
 * Appends a struct source_frame for `return_address` to `frames`. `symbol` is NULL if the function
 * is unknown.
 */
static void append_source_frame(GArray *frames, const struct elf_module *module,
                                uint64_t return_address, const char *symbol,
                                struct source_line source)
{
    g_autofree char *function_name = symbol ? demangle_symbol(symbol) : nullptr;
    g_autofree char *short_name = symbol ? strip_type_arguments(function_name) : nullptr;
    const bool has_line = source.path && source.line;
    g_autofree char *file_name = has_line ? g_filename_display_basename(source.path) : nullptr;
    g_autofree char *location =
        has_line ? g_strdup_printf("%s:%d", file_name, source.line)
                 : g_strdup_printf("%s+%#" G_GINT64_MODIFIER "x", module->name, return_address);
    g_autofree char *label =
        symbol ? g_strdup_printf("%s (%s)", short_name, location) : g_strdup(location);
    const struct source_frame frame = {
        .function_name = symbol ? intern_string(function_name) : nullptr,
        .label = intern_string(label),
        .short_name = intern_string(symbol ? short_name : ""),
        .location = intern_string(location),
        .has_line = has_line,
        .module_has_lines = module->unit_ranges->len > 0,
        .is_standard_library = module->is_standard_library ||
                               (symbol && is_standard_library_function(short_name)) ||
                               is_standard_library_source(source.path),
        .is_libc = module->is_libc,
        .is_rust = symbol && is_rust_symbol(symbol)};
    g_array_append_val(frames, frame);
}

/* Returns a new, nonempty array of the struct source_frame at `return_address`, innermost first. */
static GArray *resolve_source_frames(const struct elf_module *module, uint64_t return_address)
{
    const uint64_t call_address = return_address - 1; /* The last byte of the call instruction. */
    const Dwarf_Addr dwarf_address = call_address - module->bias;
    struct address_range *range = find_address_range(module->unit_ranges, dwarf_address);
    Dwarf_Line *row = range ? dwarf_getsrc_die(&range->unit, dwarf_address) : nullptr;
    struct source_line source = {.path = row ? dwarf_linesrc(row, nullptr, nullptr) : nullptr};
    Dwarf_Files *files = nullptr;
    g_autoptr(GArray) scopes = g_array_new(false, false, sizeof(Dwarf_Die));
    if (row && dwarf_lineno(row, &source.line) == 0 &&
        dwarf_getsrcfiles(&range->unit, &files, nullptr) == 0 &&
        !find_function_scopes(&range->unit, dwarf_address, scopes))
        find_local_class_scopes(&range->unit, dwarf_address, scopes);

    GArray *frames = g_array_new(false, false, sizeof(struct source_frame));
    for (guint i = scopes->len; i--;) {
        Dwarf_Die *scope = &g_array_index(scopes, Dwarf_Die, i);
        const char *symbol = get_string_attribute(scope, DW_AT_linkage_name);
        if (!symbol)
            symbol = get_string_attribute(scope, DW_AT_name);
        append_source_frame(frames, module, return_address, symbol, source);
        g_array_index(frames, struct source_frame, frames->len - 1).class_argument_size =
            get_class_argument_size(*scope);
        /* The location of the next outer frame is the call that was inlined as `scope`. */
        source.path =
            dwarf_filesrc(files, get_integer_attribute(scope, DW_AT_call_file), nullptr, nullptr);
        source.line = (int)get_integer_attribute(scope, DW_AT_call_line);
    }
    if (!frames->len) {
        const struct address_range *function =
            find_address_range(module->function_ranges, call_address);
        append_source_frame(frames, module, return_address, function ? function->symbol : nullptr,
                            source);
    }
    return frames;
}

const GArray *symbolizer_resolve_address(struct symbolizer *symbolizer, const char *path,
                                         uint64_t return_address)
{
    struct elf_module *module = g_hash_table_lookup(symbolizer->modules_by_path, path);
    if (!module) {
        module = open_elf_module(path);
        g_hash_table_insert(symbolizer->modules_by_path, g_strdup(path), module);
    }
    void *key = GSIZE_TO_POINTER(return_address);
    GArray *frames = g_hash_table_lookup(module->frames_by_address, key);
    if (!frames) {
        frames = resolve_source_frames(module, return_address);
        g_hash_table_insert(module->frames_by_address, key, frames);
    }
    return frames;
}
