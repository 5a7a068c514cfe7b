#include "build_config.h"
#include "cli/commands.h"
#include "util/escape.h"
#include "util/interrupt.h"
#include "util/names.h"
#include "util/out_of_memory.h"

#include <errno.h>
#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

static const struct {
    const char *name, *summary;
    enum exit_status (*execute)(char **argv, GError **error);
} commands[] = {
    {"list", "list the policies, containers, workloads, suites and other option values",
     execute_list_command},
    {"count", "compute exact counters with the model, at any size", execute_count_command},
    {"explain", "show a policy's capacities and costs, and check it for faults",
     execute_explain_command},
    {"run", "run benchmarks, and write the results and charts to a directory", execute_run_command},
    {"report", "generate the report of a run directory, or compare two runs",
     execute_report_command},
    {"check", "detect performance regressions, for CI", execute_check_command},
    {"verify", "identify or fit the growth policy of a trace or a container",
     execute_verify_command},
    {"record", "profile a program's dynamic arrays", execute_record_command},
    {"compare", "test one policy or container against another", execute_compare_command},
    {"tune", "search for policies on the Pareto frontier of time and memory", execute_tune_command},
};

static void print_usage(FILE *stream)
{
    (void)fprintf(stream, "Usage: growbench COMMAND [OPTION...]\n\n"
                          "Benchmarks and profiles the resize strategies of dynamic arrays.\n\n");
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        (void)fprintf(stream, "  %-9s%s\n", commands[i].name, commands[i].summary);
    (void)fprintf(stream, "\nEach command accepts --help; growbench --version prints the version.\n"
                          "Exit status: 0 success, 1 a finding, 2 invalid usage or input, 3 "
                          "measurement failed, 130 interrupted.\n");
}

static enum exit_status dispatch_command(char **argv, GError **error)
{
    const char *name = argv[0];
    if (!name) {
        print_usage(stderr);
        return EXIT_USAGE;
    }
    if (g_strv_contains((const char *[]){"--help", "-h", "help", nullptr}, name)) {
        print_usage(stdout);
        return EXIT_OK;
    }
    if (strcmp(name, "--version") == 0) {
        printf("growbench %s\n", BUILD_VERSION);
        return EXIT_OK;
    }
    const char *command_names[G_N_ELEMENTS(commands) + 1] = {};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        command_names[i] = commands[i].name;
    const int index = name_require_index("command", name, command_names, error);
    return index < 0 ? EXIT_USAGE : commands[index].execute(argv, error);
}

int main(int, char **argv)
{
    /* LC_CTYPE gives the character widths. Number formats must not depend on the locale. */
    (void)setlocale(LC_CTYPE, "");
    /*
     * With SIGXFSZ ignored, a write beyond RLIMIT_FSIZE fails with EFBIG instead of terminating the
     * process.
     */
    (void)signal(SIGXFSZ, SIG_IGN);
    out_of_memory_install_handler();

    g_autoptr(GError) error = nullptr;
    const enum exit_status status = dispatch_command(argv + 1, &error);
    const bool has_write_error = fflush(stdout) != 0 || ferror(stdout);
    if (has_write_error && !error && !is_output_pipe_closed())
        g_set_error(&error, BENCH_ERROR, EXIT_UNMEASURED, "cannot write the output: %s",
                    g_strerror(errno));
    if (!error)
        return (int)status;
    g_autofree char *message = escape_control_characters(error->message, "\t\n");
    (void)fprintf(stderr, "growbench: %s\n", message);
    return (int)error_get_exit_status(error);
}
