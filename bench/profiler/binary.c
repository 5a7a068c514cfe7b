#include "profiler/binary.h"

#include <fcntl.h>
#include <gelf.h>
#include <glib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

static bool contains_string(const void *bytes, size_t length, const char *string)
{
    return bytes && memmem(bytes, length, string, strlen(string));
}

static void inspect_elf_segments(Elf *elf, size_t segment_count, struct binary_properties *binary)
{
    for (size_t i = 0; i < segment_count; i++) {
        GElf_Phdr segment;
        if (!gelf_getphdr(elf, (int)i, &segment) || segment.p_type != PT_INTERP)
            continue;
        const Elf_Data *interpreter =
            elf_getdata_rawchunk(elf, (int64_t)segment.p_offset, segment.p_filesz, ELF_T_BYTE);
        binary->is_static = false;
        binary->has_foreign_abi |=
            interpreter && contains_string(interpreter->d_buf, interpreter->d_size, "ld-musl");
    }
}

static void inspect_dynamic_section(Elf *elf, Elf_Scn *section, struct binary_properties *binary)
{
    GElf_Shdr header;
    Elf_Data *data = gelf_getshdr(section, &header) && header.sh_type == SHT_DYNAMIC
                         ? elf_getdata(section, nullptr)
                         : nullptr;
    GElf_Dyn entry;
    for (int i = 0; data && gelf_getdyn(data, i, &entry); i++) {
        /*
         * Neither a static PIE nor the dynamic linker has PT_INTERP, but only the dynamic linker
         * has DT_SONAME.
         */
        binary->is_static &= entry.d_tag != DT_SONAME;
        const char *library =
            entry.d_tag == DT_NEEDED ? elf_strptr(elf, header.sh_link, entry.d_un.d_val) : nullptr;
        binary->needs_libasan |= library && g_str_has_prefix(library, "libasan.so");
    }
}

/*
 * Stores the status of `path` in `status`, and returns whether it is a regular file. Returns false
 * for a path under /proc or /dev (except /dev/shm), which may resolve to different files in
 * growbench and in the profiled command.
 */
static bool stat_regular_file(const char *path, struct stat *status)
{
    return !g_str_has_prefix(path, "/proc/") &&
           (!g_str_has_prefix(path, "/dev/") || g_str_has_prefix(path, "/dev/shm/")) &&
           stat(path, status) == 0 && S_ISREG(status->st_mode);
}

struct binary_properties binary_inspect_program(const char *program)
{
    struct binary_properties binary = {};
    g_autofree char *path = g_find_program_in_path(program);
    struct stat status;
    if (!path || !stat_regular_file(path, &status))
        return binary;
    binary.is_privileged = (status.st_mode & S_ISUID && status.st_uid != getuid()) ||
                           (status.st_mode & S_ISGID && status.st_gid != getgid()) ||
                           (getuid() && getxattr(path, "security.capability", nullptr, 0) > 0);
    const int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    Elf *elf = elf_version(EV_CURRENT) ? elf_begin(fd, ELF_C_READ_MMAP, nullptr) : nullptr;
    size_t segment_count = 0;
    if (elf_kind(elf) == ELF_K_ELF && elf_getphdrnum(elf, &segment_count) == 0) {
        binary.is_static = true;
        binary.has_foreign_abi =
            gelf_getclass(elf) != (sizeof(void *) == 8 ? ELFCLASS64 : ELFCLASS32);
        inspect_elf_segments(elf, segment_count, &binary);
        for (Elf_Scn *section = elf_nextscn(elf, nullptr); section;
             section = elf_nextscn(elf, section))
            inspect_dynamic_section(elf, section, &binary);
    }
    elf_end(elf);
    if (fd >= 0)
        close(fd);
    return binary;
}

const char *binary_find_sanitizer(const char *path)
{
    /*
     * Each runtime is identified by the name of its environment variable, which `strip` preserves.
     * The order matters, because a runtime may also contain the variable of a later entry.
     */
    static const struct {
        const char *variable, *name;
    } sanitizers[] = {{"TSAN_OPTIONS", "ThreadSanitizer"},
                      {"MSAN_OPTIONS", "MemorySanitizer"},
                      {"HWASAN_OPTIONS", "HWAddressSanitizer"},
                      {"ASAN_OPTIONS", "AddressSanitizer"},
                      {"LSAN_OPTIONS", "LeakSanitizer"}};
    struct stat status;
    g_autoptr(GMappedFile) file =
        stat_regular_file(path, &status) ? g_mapped_file_new(path, false, nullptr) : nullptr;
    for (size_t i = 0; file && i < G_N_ELEMENTS(sanitizers); i++) {
        if (contains_string(g_mapped_file_get_contents(file), g_mapped_file_get_length(file),
                            sanitizers[i].variable))
            return sanitizers[i].name;
    }
    return nullptr;
}
