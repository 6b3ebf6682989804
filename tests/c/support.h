// cmocka, and what every C test uses.
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "acl/acl.h"

#define assert_ok(call) assert_int_equal(call, ACL_SUCCESS)

// Asserts that `call` returns `code`, and leaves a message that contains `fragment`.
#define assert_fails(call, code, fragment) \
    do {                                   \
        aclGetRecentErrMsg();              \
        assert_int_equal(call, code);      \
        assert_message(fragment);          \
    } while (0)

// Asserts that the thread's recent messages contain `fragment`, and clears them.
#define assert_message(fragment) assert_message_at(fragment, __FILE__, __LINE__)
void assert_message_at(const char *fragment, const char *file, int line);

// A small seeded generator (SplitMix64). Any value of `*state` is a good seed.
uint64_t next_random(uint64_t *state);

// Runs the statement that follows once for each of the listed types.
#define EACH_TYPE(name, ...)                                                                    \
    for (aclDataType name##_list[] = {__VA_ARGS__, ACL_DT_UNDEFINED}, *name##_at = name##_list, \
                     (name);                                                                    \
         ((name) = *name##_at) != ACL_DT_UNDEFINED; name##_at++)
