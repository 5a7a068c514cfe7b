/*
 * Tests that every array type matches a reference array, and is unchanged by a failed allocation.
 */
#include "random_ops.h"

int main(void)
{
    random_ops_run_cases(false, nullptr);
    random_ops_run_cases(true, nullptr);
    return 0;
}
