#include "driver/runner/machine.h"

#include "build_commit.h"
#include "build_config.h"
#include "protocol/warm_heap.h"
#include "util/intern.h"
#include "util/paths.h"
#include "util/shell.h"
#include "util/subprocess.h"

#include <sys/utsname.h>
#include <unistd.h>

/*
 * Returns a new string with the first capture group of `pattern` in `text`, trimmed and with the
 * home directory abbreviated. Returns NULL if `text` is NULL or does not match.
 */
static char *extract_first_match(const char *text, const char *pattern)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE, 0, nullptr);
    g_autofree char *abbreviated_text = abbreviate_home_directory(text ? text : "");
    g_autoptr(GMatchInfo) match = nullptr;
    if (!g_regex_match(regex, abbreviated_text, 0, &match))
        return nullptr;
    return g_strstrip(g_match_info_fetch(match, 1));
}

/* Sets `*property` to the first capture group of `pattern` in `text`, if `pattern` matches. */
static void set_property_from_match(const char **property, const char *text, const char *pattern)
{
    g_autofree char *value = extract_first_match(text, pattern);
    if (value)
        *property = intern_string(value);
}

/* Sets `*property` to the trimmed `value`, unless `value` is NULL or empty. */
static void set_property_if_nonempty(const char **property, const char *value)
{
    set_property_from_match(property, value, "(?s)(.+)");
}

static void set_property_from_file(const char **property, const char *path, const char *pattern)
{
    g_autofree char *contents = nullptr;
    g_file_get_contents(path, &contents, nullptr, nullptr);
    set_property_from_match(property, contents, pattern);
}

char *parse_cpu_name(const char *cpuinfo)
{
    /* Arm has only numeric IDs. The keys of the last pattern are those of x86, POWER and RISC-V. */
    g_autofree char *implementer = extract_first_match(cpuinfo, "^CPU implementer\\s*: (.+)");
    g_autofree char *part = extract_first_match(cpuinfo, "^CPU part\\s*: (.+)");
    if (implementer && part)
        return g_strdup_printf("Arm, implementer %s, part %s", implementer, part);
    return extract_first_match(cpuinfo, "(?i)^(?:model name|cpu|uarch)\\s*: (.+)");
}

static void set_invocation_properties(const char **properties, enum run_kind kind, char **arguments)
{
    g_autoptr(GString) command = g_string_new("growbench ");
    g_string_append(command, run_kind_names[kind]);
    for (char **argument = arguments; *argument; argument++)
        shell_append_argument(command, *argument);
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *date = g_date_time_format(now, "%FT%TZ");

    set_property_if_nonempty(&properties[PROPERTY_COMMAND], command->str);
    set_property_if_nonempty(&properties[PROPERTY_DATE], date);
    set_property_if_nonempty(&properties[PROPERTY_GLIBC_TUNABLES], g_getenv("GLIBC_TUNABLES"));
}

static void set_build_properties(const char **properties)
{
    set_property_if_nonempty(&properties[PROPERTY_VERSION], BUILD_VERSION);
    set_property_if_nonempty(&properties[PROPERTY_COMMIT], BUILD_COMMIT);
    set_property_if_nonempty(&properties[PROPERTY_COMPILER], BUILD_COMPILER);
    set_property_if_nonempty(&properties[PROPERTY_FLAGS], BUILD_FLAGS);
}

static void set_system_properties(const char **properties)
{
    struct utsname system_info;
    uname(&system_info);
    g_autofree char *kernel =
        g_strdup_printf("%s %s %s", system_info.sysname, system_info.release, system_info.machine);
    char libc_version[64] = "";
    (void)confstr(_CS_GNU_LIBC_VERSION, libc_version, sizeof libc_version);
    g_autofree char *cpuinfo = nullptr;
    g_file_get_contents("/proc/cpuinfo", &cpuinfo, nullptr, nullptr);
    g_autofree char *cpu_name = parse_cpu_name(cpuinfo);

    set_property_if_nonempty(&properties[PROPERTY_KERNEL], kernel);
    set_property_if_nonempty(&properties[PROPERTY_LIBC], libc_version);
    set_property_if_nonempty(&properties[PROPERTY_CPU], cpu_name);
    set_property_if_nonempty(&properties[PROPERTY_CORES],
                             format_integer(g_get_num_processors()).text);
    set_property_from_file(&properties[PROPERTY_HUGE_PAGES],
                           "/sys/kernel/mm/transparent_hugepage/enabled", "\\[(\\w+)\\]");
    set_property_from_file(&properties[PROPERTY_GOVERNOR],
                           "/sys/devices/system/cpu/cpu0/cpufreq/scaling_governor", "(.+)");
    set_property_from_file(&properties[PROPERTY_LOAD], "/proc/loadavg", "^(\\S+)");
}

static void query_tool_version(struct run_metadata *metadata, enum tool_id tool)
{
    const struct subprocess_options options = {
        .argv = (const char *[]){tool_names[tool], "--version", nullptr}, .timeout_seconds = 10};
    g_autofree char *output = subprocess_run(&options, nullptr, nullptr);
    set_property_from_match(&metadata->tool_versions[tool], output, "(\\d.*)");
}

void store_machine_metadata(struct run *run, enum run_kind kind, char **arguments)
{
    struct run_metadata *metadata = &run->metadata;
    metadata->kind = kind;
    set_invocation_properties(metadata->properties, kind, arguments);
    set_build_properties(metadata->properties);
    set_system_properties(metadata->properties);
    if (kind == RUN_KIND_RECORD) /* The profiler uses neither the workers nor the tools below. */
        return;

    metadata->properties[PROPERTY_WARM_HEAP] = WARM_HEAP_METHOD;
    metadata->tool_versions[TOOL_GOOGLE_BENCHMARK] = BUILD_BENCHMARK_VERSION;
    query_tool_version(metadata, TOOL_HYPERFINE);
    query_tool_version(metadata, TOOL_GNUPLOT);
    if (kind == RUN_KIND_CHECK)
        query_tool_version(metadata, TOOL_VALGRIND);
}
