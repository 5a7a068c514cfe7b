/* The table of built-in policies. */
#include <grow/policy.h>

#include <string.h>

#define POLICY(name) extern const struct grow_policy grow_policy_##name;
#include "policies/all.def"
#undef POLICY

static const struct grow_policy *const policies[] = {
#define POLICY(name) &grow_policy_##name,
#include "policies/all.def"
#undef POLICY
};
constexpr size_t POLICY_COUNT = sizeof policies / sizeof policies[0];

const struct grow_policy *grow_policy_at(size_t index)
{
    return index < POLICY_COUNT ? policies[index] : nullptr;
}

/* Returns whether `words`, a space-separated list that may be NULL, contains `word`. */
static bool alias_list_contains_name(const char *words, const char *word)
{
    while (words && *words) {
        size_t length = strcspn(words, " ");
        if (strncmp(words, word, length) == 0 && !word[length])
            return true;
        words += length + (words[length] == ' ');
    }
    return false;
}

const struct grow_policy *grow_policy_find(const char *name)
{
    if (!name)
        return nullptr;
    for (size_t i = 0; i < POLICY_COUNT; i++) {
        const struct grow_policy *policy = policies[i];
        if (strcmp(policy->name, name) == 0 || alias_list_contains_name(policy->aliases, name))
            return policy;
    }
    return nullptr;
}
