/* Usage: launcher FUNCTION PATH ARGUMENT. Grows an array, and starts PATH with FUNCTION. */
#include "long_array.h"

#include <fcntl.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int, char **argv)
{
    const char *function = argv[1];
    char **command = argv + 2;
    char shell_command[4096];
    (void)snprintf(shell_command, sizeof shell_command, "'%s' %s", command[0], command[1]);
    if (getenv("CLEAR_PRELOAD"))
        unsetenv("LD_PRELOAD");
    build_array();
    if (strcmp(function, "fexecve") == 0)
        return fexecve(open(command[0], O_RDONLY), command, environ);
    if (strcmp(function, "execveat") == 0)
        return execveat(open("/", O_PATH), command[0] + 1, command, environ, 0);
    if (strcmp(function, "system") == 0)
        return system(shell_command); // NOLINT(bugprone-command-processor,cert-env33-c)
    // NOLINTBEGIN(bugprone-unsafe-functions,clang-analyzer-security.insecureAPI.vfork)
    if (strcmp(function, "posix_spawn") == 0)
        posix_spawn(nullptr, command[0], nullptr, nullptr, command, environ);
    else if ((strcmp(function, "_Fork") == 0 ? _Fork() : vfork()) == 0)
        _exit(execv(command[0], command));
    // NOLINTEND(bugprone-unsafe-functions,clang-analyzer-security.insecureAPI.vfork)
    wait(nullptr);
    quick_exit(0);
}
