/* Includes cmocka, after the standard headers that cmocka.h requires. */
#ifndef UNIT_H
#define UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <glib.h>

/* Begins the definition of a cmocka test function that uses no fixture state. */
#define TEST(name) static void name(void **)

#endif
