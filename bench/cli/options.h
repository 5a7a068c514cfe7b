/* Parses the options that several commands have in common. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "driver/runner/measurement_options.h"
#include "report/output/output.h"

enum option_group {
    OPTION_GROUP_SUBJECTS = 1 << 0, /* --policy, --peer and --suite. */
    OPTION_GROUP_AXES = 1 << 1,    /* --workload, -n, --elem-size, --layout, --move and --malloc. */
    OPTION_GROUP_OUTPUT = 1 << 2,  /* --out. */
    OPTION_GROUP_LIMITS = 1 << 3,  /* --budget, --memory and --timeout. */
    OPTION_GROUP_SAMPLES = 1 << 4, /* --samples. */
    OPTION_GROUP_FOCUS = 1 << 5,   /* --focus. */
};

/* The syntax of a command, and its --help text. */
struct usage {
    const char *operands; /* The synopsis of the operands; NULL if the command has none. */
    const char *summary;
    const char *example; /* Example arguments for --help, without the command name. */
    size_t min_operand_count, max_operand_count;
    unsigned option_groups; /* A mask of enum option_group. Every command also has --format. */
    const GOptionEntry *extra_entries; /* Command-specific options; may be NULL. */
    bool ends_with_command;            /* Option parsing stops at the first operand. */
};

struct options {
    char **operands; /* NULL-terminated. */
    struct measurement_options measurement;
    char *output_directory; /* NULL if unset. */
    char *focus_name;       /* NULL if unset. */
    enum output_format format;
};

/*
 * Parses `argv`, whose first element is the command's name, into `options` according to `usage`. On
 * --help, prints the help and exits. Returns false and sets `error` on invalid usage. `options`
 * must be cleared in either case.
 */
bool options_parse(struct options *options, const struct usage *usage, char **argv, GError **error);
void options_clear(struct options *options);

typedef struct options Options;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Options, options_clear)

/* Returns `options->output_directory` (--out), or `default_directory` if --out is unset. */
const char *options_get_output_directory(const struct options *options,
                                         const char *default_directory);

/*
 * GLib does not convert the encoding of a filename argument, so string options use the filename
 * types in order to accept any bytes.
 */
#define DEFINE_STRING_OPTION(name, target, help, placeholder) \
    {name, 0, 0, G_OPTION_ARG_FILENAME, target, help, placeholder}
#define DEFINE_REPEATABLE_OPTION(name, target, help, placeholder) \
    {name, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, target, help, placeholder}

#define DEFINE_BOOLEAN_OPTION(name, target, help) \
    {name, 0, 0, G_OPTION_ARG_NONE, target, help, nullptr}

#endif
