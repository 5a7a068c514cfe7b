#include "profiler/preload/real_functions.h"

struct real_functions real_functions;

const struct real_functions *resolve_real_functions(void)
{
#define RESOLVE_FUNCTION(name) real_functions.name = dlsym(RTLD_NEXT, #name);
    FOR_EACH_INTERPOSED_FUNCTION(RESOLVE_FUNCTION)
    return &real_functions;
}
