#include "profiler/sampler/stack_snapshot.h"

#include "util/intern.h"

#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <string.h>

struct module_map {
    Dwfl *session;
    struct stack_snapshot *snapshot; /* The one being unwound. */
};

/* Replaces dwfl_linux_proc_find_elf, which sends SIGSTOP to read the vDSO or a deleted file. */
static int open_module(Dwfl_Module *, void **, const char *path, Dwarf_Addr, char **, Elf **)
{
    const bool is_file = *path == '/' && g_file_test(path, G_FILE_TEST_IS_REGULAR);
    return is_file ? open(path, O_RDONLY | O_CLOEXEC) : -1;
}

/* Unwinding needs only .eh_frame. */
static int skip_debug_file(Dwfl_Module *, void **, const char *, Dwarf_Addr, const char *,
                           const char *, GElf_Word, char **)
{
    return -1;
}

static pid_t get_next_thread(Dwfl *session, void *map, void **thread_data)
{
    if (*thread_data)
        return 0;
    *thread_data = map;
    return dwfl_pid(session);
}

/* The copy includes the red zone, where .eh_frame locates the registers that an epilogue popped. */
static uint64_t get_copy_address(const struct stack_snapshot *snapshot)
{
    constexpr uint64_t RED_ZONE_BYTES = 128;
    return snapshot->registers[REGISTER_SP] - RED_ZONE_BYTES;
}

static bool read_stack_word(Dwfl *, Dwarf_Addr address, Dwarf_Word *word, void *map)
{
    const struct stack_snapshot *snapshot = ((struct module_map *)map)->snapshot;
    const uint64_t index = (address - get_copy_address(snapshot)) / sizeof *word;
    if (index >= snapshot->word_count)
        return false;
    *word = snapshot->words[index];
    return true;
}

static bool set_initial_registers(Dwfl_Thread *thread, void *map)
{
    return dwfl_thread_state_registers(thread, 0, REGISTER_COUNT,
                                       ((struct module_map *)map)->snapshot->registers);
}

struct module_map *module_map_read(pid_t tid)
{
    static const Dwfl_Callbacks file_callbacks = {.find_elf = open_module,
                                                  .find_debuginfo = skip_debug_file};
    static const Dwfl_Thread_Callbacks thread_callbacks = {.next_thread = get_next_thread,
                                                           .memory_read = read_stack_word,
                                                           .set_initial_registers =
                                                               set_initial_registers};
    g_autofree char *path = g_strdup_printf("/proc/%d/maps", tid);
    g_autofree char *text = nullptr;
    /* LeakSanitizer attaches to the threads of its own process, so it must not be traced. */
    if (!g_file_get_contents(path, &text, nullptr, nullptr) ||
        !strstr(text, "/growbench-record.so") || strstr(text, "san.so") ||
        !(strstr(text, "/libstdc++.so") || strstr(text, "/libc++.so")))
        return nullptr;
    struct module_map *map = g_new0(struct module_map, 1);
    map->session = dwfl_begin(&file_callbacks);
    if (dwfl_linux_proc_report(map->session, tid) != 0 ||
        dwfl_report_end(map->session, nullptr, nullptr) != 0 ||
        !dwfl_attach_state(map->session, nullptr, tid, &thread_callbacks, map))
        g_clear_pointer(&map, module_map_free);
    return map;
}

void module_map_free(struct module_map *map)
{
    if (map)
        dwfl_end(map->session);
    g_free(map);
}

void stack_snapshot_capture(struct stack_snapshot *snapshot, const struct tracee *tracee)
{
    memcpy(snapshot->registers, tracee->registers, sizeof snapshot->registers);
    snapshot->word_count = tracee_read_memory(tracee, get_copy_address(snapshot), snapshot->words,
                                              sizeof snapshot->words) /
                           sizeof *snapshot->words;
}

/* Returns whether `module` is a file of the distribution whose debug package is not installed. */
static bool is_stripped_system_file(Dwfl_Module *module, const char *path)
{
    const unsigned char *build_id;
    const int length = dwfl_module_build_id(module, &build_id, &(GElf_Addr){});
    if (length <= 0 || !(g_str_has_prefix(path, "/usr/lib") || g_str_has_prefix(path, "/usr/bin/")))
        return false;
    g_autoptr(GString) debug_path = g_string_new("/usr/lib/debug/.build-id/");
    for (int i = 0; i < length; i++)
        g_string_append_printf(debug_path, i ? "%02x" : "%02x/", build_id[i]);
    return !g_file_test(g_string_append(debug_path, ".debug")->str, G_FILE_TEST_EXISTS);
}

static int append_frame(Dwfl_Frame *frame, void *user_data)
{
    const struct module_map *map = user_data;
    struct stack_snapshot *snapshot = map->snapshot;
    Dwarf_Addr pc, bias, end;
    Dwfl_Module *module =
        dwfl_frame_pc(frame, &pc, nullptr) ? dwfl_addrmodule(map->session, pc) : nullptr;
    if (!module || !dwfl_module_getelf(module, &bias))
        return DWARF_CB_ABORT;
    void **cache; /* 1 + is_stripped_system_file, or NULL. */
    const char *path =
        dwfl_module_info(module, &cache, nullptr, &end, nullptr, nullptr, nullptr, nullptr);
    if (pc >= end)
        return DWARF_CB_ABORT;
    if (!*cache)
        *cache = GINT_TO_POINTER(1 + is_stripped_system_file(module, path));
    const size_t index = snapshot->frame_count++;
    snapshot->is_stripped[index] = GPOINTER_TO_INT(*cache) > 1;
    snapshot->resume_addresses[index] = pc;
    snapshot->frames[index] = (struct sampled_frame){.path = intern_string(path),
                                                     .return_address = pc - bias + (index == 0)};
    return snapshot->frame_count < SNAPSHOT_MAX_FRAMES ? DWARF_CB_OK : DWARF_CB_ABORT;
}

void stack_snapshot_unwind(struct stack_snapshot *snapshot, struct module_map *map)
{
    map->snapshot = snapshot;
    snapshot->frame_count = 0;
    dwfl_getthread_frames(map->session, dwfl_pid(map->session), append_frame, map);
}
