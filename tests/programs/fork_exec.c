/*
 * Usage: fork_exec ARRAY_COUNT exec|_exit|exit. Allocates ARRAY_COUNT arrays, and forks a child
 * that grows one array and then calls the named function. Prints the child's page fault count.
 */
#include "long_array.h"

#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int, char **argv)
{
    const size_t array_count = strtoul(argv[1], nullptr, 10);
    for (size_t i = 0; i < array_count; i++)
        escape_pointer(memset(realloc(escape_pointer(malloc(32)), 64), 1, 64));
    if (fork() == 0) {
        build_array();
        if (strcmp(argv[2], "exec") == 0)
            execl("/bin/true", "true", nullptr);
        if (strcmp(argv[2], "exit") == 0)
            exit(0);
        _exit(0);
    }
    struct rusage usage;
    wait3(nullptr, 0, &usage);
    printf("%ld\n", usage.ru_minflt);
}
