// Damaged .npy files. Sound ones are tested against NumPy, through the softacl command.
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "support.h"
#include "tensor/npy.h"

#define HEADER(type, shape) "{'descr': " type ", 'fortran_order': False, 'shape': " shape ", }\n"
#define EIGHT_DIMS "1,1,1,1,1,1,1,1,"

static sa_buffer file_of(const char *header, size_t data_size)
{
    sa_buffer file = {0};
    size_t length = strlen(header);
    sa_buffer_printf(&file, "\x93NUMPY%c%c%c%c%s%*s", 1, 0, (int)length, (int)(length >> 8), header,
                     (int)data_size, "");
    return file;
}

static void damage_is_named(void **state)
{
    (void)state;
    static const struct {
        const char *header, *fragment;
    } cases[] = {
        {HEADER("'<f4'", "(3,)"), "has 8 bytes of data; float32 [3] takes 12"},
        {HEADER("'<f4'", "()"), "takes 4"},
        {HEADER("'<f4'", "(-2,)"), "its shape"},
        {HEADER("'<f4'", "(1 2)"), "its shape"},
        {HEADER("'<f4'", "(99999999999999999999,)"), "its shape"},
        {HEADER("'<f4'", "(0, 4294967296, 4294967296)"), "no memory can hold"},
        {HEADER("'<f4'", "(" EIGHT_DIMS EIGHT_DIMS EIGHT_DIMS EIGHT_DIMS EIGHT_DIMS EIGHT_DIMS
                             EIGHT_DIMS EIGHT_DIMS "2)"),
         "more than 64 dims"},
        {HEADER("'|O'", "(1,)"), "dtype is '|O'"},
        {HEADER("''", "(1,)"), "its descr"},
        {HEADER("[('a', '<f8')]", "(1,)"), "structured"},
        {HEADER("'<f8'", "(1,), 'more': 1"), "its end"},
        {"{'shape': (1,), 'shape': (1,), 'descr': '<f8'}", "a key"},
        {"{'fortran_order': 0}", "its fortran_order"},
    };
    for (size_t i = 0; i < SA_COUNT(cases); i++) {
        sa_buffer file = file_of(cases[i].header, 8);
        sa_npy array;
        assert_fails(sa_npy_parse(file.data, file.size, &array), ACL_ERROR_INVALID_PARAM,
                     cases[i].fragment);
        sa_buffer_free(&file);
    }
}

static void the_header_has_a_limit(void **state)
{
    (void)state;
    static char file[12 + SA_NPY_MAX_HEADER + 1] = "\x93NUMPY\2\0\0\0\1\0";
    sa_npy array;
    assert_fails(sa_npy_parse(file, sizeof file, &array), ACL_ERROR_INVALID_PARAM,
                 "has 65536 bytes; the limit is 65535");
}

// Each copy has exactly its size, so that a sanitizer sees a read past it.
static void every_truncation_is_refused(void **state)
{
    (void)state;
    sa_buffer file = file_of("{\"shape\":(2L,3L),\"fortran_order\":True,\"descr\":\">u2\"}", 12);
    sa_capture quiet;
    sa_capture_begin(&quiet);
    for (size_t size = 1; size <= file.size; size++) {
        void *copy = malloc(size);
        assert_non_null(copy);
        sa_npy array;
        aclError status = sa_npy_parse(memcpy(copy, file.data, size), size, &array);
        free(copy);
        assert_int_equal(status, size == file.size ? ACL_SUCCESS : ACL_ERROR_INVALID_PARAM);
    }
    sa_capture_end(&quiet);
    sa_buffer_free(&file);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(damage_is_named),
        cmocka_unit_test(the_header_has_a_limit),
        cmocka_unit_test(every_truncation_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
