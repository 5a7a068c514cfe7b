#include "worker/reply.h"

#include "subjects/fail.h"

#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <unistd.h>

static const char *member_separator = "";
static int reply_fd = STDOUT_FILENO;
static FILE *reply_stream; /* Opened on first use, because fdopen allocates on the heap. */

void reply_redirect_stdout(void)
{
    static char buffer[BUFSIZ];
    const int null_fd = open("/dev/null", O_WRONLY);
    reply_fd = dup(STDOUT_FILENO);
    if (null_fd < 0 || reply_fd < 0 || dup2(null_fd, STDOUT_FILENO) < 0)
        reply_exit_with_error("cannot redirect stdout to /dev/null\n");
    close(null_fd);
    /* Without a static buffer, a subject's first printf would allocate one on the heap. */
    (void)setvbuf(stdout, buffer, _IOFBF, sizeof buffer);
}

void reply_printf(const char *format, ...)
{
    if (!reply_stream)
        reply_stream = fdopen(reply_fd, "w");
    if (!reply_stream)
        subject_fail(GROW_ENOMEM);
    va_list arguments;
    va_start(arguments, format);
    (void)vfprintf(reply_stream, format, arguments);
    va_end(arguments);
}

void reply_begin(uint64_t checksum, size_t start_size, const char *section)
{
    reply_printf("{\"checksum\":\"%" PRIx64 "\",\"start_size\":%zu,\"%s\":{", checksum, start_size,
                 section);
}

static void print_json_key(const char *name)
{
    reply_printf("%s\"%s\":", member_separator, name);
    member_separator = ",";
}

void reply_add_measurement(enum metric_id metric, double value)
{
    print_json_key(metric_descriptors[metric].name);
    reply_printf(value == floor(value) ? "%.0f" : "%.6g", value);
}

void reply_add_counter(enum metric_id metric, u128 value)
{
    print_json_key(metric_descriptors[metric].name);
    reply_printf("\"%s\"", format_integer(value).text);
}

void reply_add_slot_size(size_t slot_size)
{
    print_json_key("slot_size");
    reply_printf("%zu", slot_size);
}

void reply_end(void)
{
    reply_printf("}}\n");
    (void)fflush(reply_stream);
}

void reply_exit_with_skip_reason(enum skip_cause cause, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    reply_printf("{\"skipped\":\"%s\",\"lacks_op\":%s}\n", g_strdup_vprintf(format, arguments),
                 cause == SKIP_UNSUPPORTED_OP ? "true" : "false");
    va_end(arguments);
    (void)fflush(reply_stream);
    _exit(0);
}

/*
 * Prints the printf-style message `format` to stderr, and exits with EXIT_UNMEASURED. Does not call
 * malloc, because the subject may have corrupted the heap or may hold the allocator's lock.
 */
void reply_exit_with_error(const char *format, ...)
{
    char message[512];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    [[maybe_unused]] const ssize_t written_bytes = write(STDERR_FILENO, message, strlen(message));
    _exit(EXIT_UNMEASURED);
}

void subject_fail(enum grow_status status)
{
    reply_exit_with_error("%s\n", grow_status_text(status));
}
