// What aclGetRecentErrMsg keeps.
#include <string.h>

#include "tasks.h"

static void *find_no_message(void *unused)
{
    assert_null(aclGetRecentErrMsg());
    return unused;
}

static void the_newest_sixteen_messages_are_kept_per_thread(void **state)
{
    (void)state;
    for (int32_t device = 101; device <= 120; device++)
        assert_int_equal(aclrtSetDevice(device), 107001);
    on_other_thread(find_no_message, NULL);
    const char *text = aclGetRecentErrMsg();
    assert_ptr_equal(strstr(text, "aclrtSetDevice: deviceId is 120;"), text);
    assert_non_null(strstr(text, "\naclrtSetDevice: deviceId is 105;"));
    assert_null(strstr(text, "is 104;"));
    assert_null(aclGetRecentErrMsg());
}

static void users_text_stays_on_one_harmless_line(void **state)
{
    (void)state;
    assert_fails(aclInit("%n\n\x1b[2J\xff\xc0\x80\xe2\x80\xae\xe5\x9b\xbe"), 100003,
                 "\"%n\\x0A\\x1B[2J\\xFF\\xC0\\x80\\xE2\\x80\\xAE\xe5\x9b\xbe\"");
}

static void a_message_is_cut_at_1023_bytes(void **state)
{
    (void)state;
    static char long_path[10000];
    memset(long_path, 'x', sizeof long_path - 1);
    assert_int_equal(aclInit(long_path), 100003);
    const char *message = aclGetRecentErrMsg() + strlen("aclInit: ");
    assert_int_equal(strlen(message), 1023);
    assert_string_equal(message + 1023 - 6, "xxx...");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_newest_sixteen_messages_are_kept_per_thread),
        cmocka_unit_test(users_text_stays_on_one_harmless_line),
        cmocka_unit_test(a_message_is_cut_at_1023_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
