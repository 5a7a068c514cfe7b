/*
 * The prebuilt small array that the suites use. driver/build/layout_module.c compiles a module on
 * demand for any other inline capacity.
 */
#define INLINE_CAPACITY 2
#include "small.h"
