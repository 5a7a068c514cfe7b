/*
 * Usage: mlockall FLAGS LIMIT_BYTES. Calls mlockall as an unprivileged user with an RLIMIT_MEMLOCK
 * of LIMIT_BYTES, and then grows an array. Prints the locked size in KiB, or exits with errno.
 */
#include "long_array.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

constexpr uid_t NOBODY_UID = 65534;

int main(int, char **argv)
{
    const rlim_t limit = strtoul(argv[2], nullptr, 10);
    if (setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){limit, limit}) != 0)
        return errno;
    if (getuid() == 0 && setuid(NOBODY_UID) != 0)
        return errno;
    if (mlockall((int)strtol(argv[1], nullptr, 10)) != 0)
        return errno;
    build_array();
    escape_pointer(malloc(1 << 20));
    FILE *status = fopen("/proc/self/status", "r");
    if (!status)
        return errno;
    for (char line[256]; fgets(line, sizeof line, status);) {
        char locked_kib[32];
        if (sscanf(line, "VmLck: %31s", locked_kib) == 1)
            puts(locked_kib);
    }
    return fclose(status);
}
