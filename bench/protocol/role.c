#include "protocol/role.h"

const char *const role_names[] = {"policy", "library", "reference", nullptr};
