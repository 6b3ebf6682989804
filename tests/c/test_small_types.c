// Element types, data buffers and tensor descriptions.
#include "tasks.h"

static void types_have_their_sizes(void **state)
{
    (void)state;
    static const int sizes[] = {4, 2, 1, 4, 1, 0, 2, 2, 4, 8, 8, 8, 1, 0, 0, 0, 8, 16, 0, 0, 0, 0,
                                0, 0, 0, 0, 0, 2, 0, 1, 1, 0, 0, 4, 1, 1, 1, 1, 1, 1,  1, 1, 0};
    for (size_t type = 0; type < sizeof sizes / sizeof *sizes; type++)
        assert_int_equal(aclDataTypeSize((aclDataType)type), sizes[type]);
    assert_int_equal(aclDataTypeSize(ACL_DT_UNDEFINED), 0);
    assert_int_equal(aclFloatToFloat16(-2.0F), 0xC000);
    assert_true(aclFloat16ToFloat(0x7BFF) == 65504.0F);
}

static void a_data_buffer_is_an_address_and_a_size(void **state)
{
    allow_findings();
    aclDataBuffer *buffer = aclCreateDataBuffer(NULL, 0);
    assert_null(aclGetDataBufferAddr(buffer));
    assert_ok(aclUpdateDataBuffer(buffer, state, 0x100000005));
    assert_ptr_equal(aclGetDataBufferAddr(buffer), state);
    assert_int_equal(aclGetDataBufferSizeV2(buffer), 0x100000005);
    assert_int_equal(aclGetDataBufferSize(buffer), 5);
    assert_ok(aclDestroyDataBuffer(buffer));
    assert_fails(aclDestroyDataBuffer(buffer), 107017, "was destroyed");
    assert_fails(aclUpdateDataBuffer(NULL, NULL, 0), 100000, "dataBuffer must not be NULL");
    assert_null(aclGetDataBufferAddr(NULL));
    assert_int_equal(aclGetDataBufferSizeV2(buffer), 0);
}

static void a_description_copies_its_shape_and_name(void **state)
{
    (void)state;
    int64_t dims[] = {2, 3}, dim = 0;
    char name[] = "logits";
    aclTensorDesc *desc = aclCreateTensorDesc(ACL_FLOAT16, 2, dims, ACL_FORMAT_NC);
    assert_string_equal(aclGetTensorDescName(desc), "");
    aclSetTensorDescName(desc, name);
    aclSetTensorDescName(desc, NULL);
    dims[1] = 0;
    name[0] = '\0';
    assert_string_equal(aclGetTensorDescName(desc), "logits");
    assert_int_equal(aclGetTensorDescType(desc), ACL_FLOAT16);
    assert_int_equal(aclGetTensorDescFormat(desc), ACL_FORMAT_NC);
    assert_int_equal(aclGetTensorDescSize(desc), 12);
    assert_ok(aclGetTensorDescDimV2(desc, 1, &dim));
    assert_int_equal(dim, 3);
    assert_fails(aclGetTensorDescDimV2(desc, 2, &dim), 100000, "index is 2");
    assert_int_equal(aclGetTensorDescDim(desc, 0), 2);
    assert_int_equal(aclGetTensorDescDim(desc, 2), -1);
    assert_ptr_equal(aclGetTensorDescByIndex(desc, 0), desc);
    assert_null(aclGetTensorDescByIndex(desc, 1));
    assert_null(aclGetTensorDescAddress(desc));
    aclDestroyTensorDesc(desc);
}

static void odd_shapes_have_their_special_counts(void **state)
{
    (void)state;
    static const struct {
        int rank;
        int64_t dims[2];
        size_t reported_rank, elements, bytes;
    } shapes[] = {
        {0, {0}, 0, 1, 4},
        {2, {3, -1}, 2, 0, 0},
        {1, {-2}, ACL_UNKNOWN_RANK, 0, 0},
        {2, {INT64_MAX, 3}, 2, 0, 0},
        {1, {INT64_MAX}, 1, INT64_MAX, 0},
    };
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
        aclTensorDesc *desc =
            aclCreateTensorDesc(ACL_FLOAT, shapes[i].rank, shapes[i].dims, ACL_FORMAT_ND);
        assert_int_equal(aclGetTensorDescNumDims(desc), shapes[i].reported_rank);
        assert_int_equal(aclGetTensorDescElementCount(desc), shapes[i].elements);
        assert_int_equal(aclGetTensorDescSize(desc), shapes[i].bytes);
        aclDestroyTensorDesc(desc);
    }
}

static void a_missing_description_gives_neutral_answers(void **state)
{
    (void)state;
    assert_null(aclCreateTensorDesc(ACL_FLOAT, -1, NULL, ACL_FORMAT_ND));
    assert_message("numDims is -1");
    assert_null(aclCreateTensorDesc(ACL_FLOAT, 1, NULL, ACL_FORMAT_ND));
    assert_message("dims must not be NULL");
    assert_int_equal(aclGetTensorDescType(NULL), ACL_DT_UNDEFINED);
    assert_int_equal(aclGetTensorDescFormat(NULL), ACL_FORMAT_UNDEFINED);
    assert_int_equal(aclGetTensorDescNumDims(NULL) + aclGetTensorDescSize(NULL), 0);
    assert_int_equal(aclGetTensorDescDim(NULL, 0), -1);
    assert_string_equal(aclGetTensorDescName(NULL), "");
    aclSetTensorDescName(NULL, "name");
    aclDestroyTensorDesc(NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(types_have_their_sizes),
        device_test(a_data_buffer_is_an_address_and_a_size),
        device_test(a_description_copies_its_shape_and_name),
        device_test(odd_shapes_have_their_special_counts),
        device_test(a_missing_description_gives_neutral_answers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
