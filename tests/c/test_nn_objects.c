// Tensors, scalars, arrays and lists.
#include <stdlib.h>

#include "aclnn/aclnn_base.h"
#include "tasks.h"

enum { NULLPTR = ACLNN_ERR_PARAM_NULLPTR, INVALID = ACLNN_ERR_PARAM_INVALID };

#define DIMS(...) ((const int64_t[]){__VA_ARGS__})
#define assert_refused(call, fragment) assert_fails((uintptr_t)(call), 0, fragment)

// operator delete[], which a sanitizer provides.
extern void delete_array(void *array) __asm__("_ZdaPv") __attribute__((weak));

typedef aclnnStatus list_getter(const aclTensor *, int64_t **, uint64_t *);

static void assert_list(list_getter *get, const aclTensor *tensor, const int64_t *expected,
                        uint64_t count)
{
    int64_t *values;
    uint64_t actual_count;
    assert_ok(get(tensor, &values, &actual_count));
    assert_int_equal(actual_count, count);
    assert_memory_equal(values, expected, count * sizeof *values);
    (delete_array ? delete_array : free)(values);
}

static aclTensor *create(const int64_t *dims, uint64_t rank, const int64_t *strides, int64_t offset)
{
    return aclCreateTensor(dims, rank, ACL_FLOAT, strides, offset, ACL_FORMAT_ND, NULL, 0, NULL);
}

static void a_tensor_keeps_a_copy_of_its_description(void **state)
{
    (void)state;
    int64_t dims[] = {2, 3}, strides[] = {1, 7}, storage[] = {99}, offset;
    aclTensor *tensor =
        aclCreateTensor(dims, 2, ACL_BF16, strides, 5, ACL_FORMAT_NC, storage, 1, NULL);
    dims[0] = strides[0] = storage[0] = 0;
    assert_list(aclGetViewShape, tensor, DIMS(2, 3), 2);
    assert_list(aclGetViewStrides, tensor, DIMS(1, 7), 2);
    assert_list(aclGetStorageShape, tensor, DIMS(99), 1);
    aclFormat format;
    aclDataType type;
    assert_ok(aclGetViewOffset(tensor, &offset));
    assert_ok(aclGetFormat(tensor, &format));
    assert_ok(aclGetDataType(tensor, &type));
    assert_true(offset == 5 && format == ACL_FORMAT_NC && type == ACL_BF16);
    assert_ok(aclDestroyTensor(tensor));
}

static void strides_and_storage_have_defaults(void **state)
{
    (void)state;
    aclTensor *tensor = create(DIMS(2, 1, 1, 1, 1, 1, 1, 1, 3, 4), 10, NULL, 0);
    assert_list(aclGetViewStrides, tensor, DIMS(12, 12, 12, 12, 12, 12, 12, 12, 4, 1), 10);
    assert_list(aclGetStorageShape, tensor, DIMS(2, 1, 1, 1, 1, 1, 1, 1, 3, 4), 10);
    assert_ok(aclDestroyTensor(tensor));
    tensor = create(NULL, 0, NULL, 0);
    assert_list(aclGetViewShape, tensor, DIMS(0), 0);
    assert_ok(aclDestroyTensor(tensor));
}

static void bad_tensors_are_refused(void **state)
{
    (void)state;
    const int64_t huge = INT64_C(1) << 40;
    assert_refused(create(NULL, 1, NULL, 0), "viewDims must not be NULL");
    assert_refused(create(DIMS(2, -1), 2, NULL, 0), "viewDims[1] is -1");
    assert_refused(create(DIMS(2), 1, DIMS(-3), 0), "stride[0] is -3");
    assert_refused(create(DIMS(2), 1, NULL, -1), "offset is -1");
    assert_refused(aclCreateTensor(DIMS(2), 1, ACL_INT8, NULL, 0, ACL_FORMAT_ND, DIMS(-2), 1, NULL),
                   "storageDims[0] is -2");
    assert_refused(create(DIMS(huge, huge), 2, NULL, 0), "overflow");
    assert_refused(create(DIMS(huge, huge), 2, DIMS(0, 0), 0), "overflow");
    assert_refused(create(DIMS(huge), 1, DIMS(huge), 0), "overflow");
    assert_refused(create(DIMS(INT64_MAX / 2), 1, NULL, 0), "overflow");
    assert_refused(create(DIMS(2), 1, NULL, INT64_MAX), "overflow");
}

static void ranks_and_lengths_have_limits(void **state)
{
    (void)state;
    enum { TOO_MANY = (1 << 24) + 1 };
    static const int64_t dims[65];
    aclTensor *deepest = create(dims, 64, NULL, 0);
    assert_non_null(deepest);
    assert_ok(aclDestroyTensor(deepest));
    assert_refused(create(dims, 65, NULL, 0), "at most 64 dimensions");
    assert_refused(create(dims, UINT64_MAX, NULL, 0), "at most 64 dimensions");
    assert_refused(aclCreateTensor(dims, 1, ACL_INT8, NULL, 0, ACL_FORMAT_ND, dims, 65, NULL),
                   "at most 64 dimensions");

    const char *limit = "at most 16777216 items";
    const void *unread = dims;
    assert_refused(aclCreateIntArray(unread, UINT64_MAX), limit);
    assert_refused(aclCreateIntArray(unread, TOO_MANY), limit);
    assert_refused(aclCreateFloatArray(unread, TOO_MANY), limit);
    assert_refused(aclCreateBoolArray(unread, TOO_MANY), limit);
    assert_refused(aclCreateTensorList(unread, TOO_MANY), limit);
    assert_refused(aclCreateScalarList(unread, TOO_MANY), limit);
}

static void tensor_getters_check_their_arguments(void **state)
{
    (void)state;
    allow_findings();
    aclTensor *tensor = create(DIMS(2), 1, NULL, 0);
    list_getter *getters[] = {aclGetViewShape, aclGetViewStrides, aclGetStorageShape};
    int64_t *values, offset;
    uint64_t count;
    aclFormat format;
    aclDataType type;
    for (size_t i = 0; i < 3; i++) {
        assert_fails(getters[i](NULL, &values, &count), NULLPTR, "tensor must not be NULL");
        assert_fails(getters[i](tensor, NULL, &count), NULLPTR, "must not be NULL");
        assert_fails(getters[i](tensor, &values, NULL), NULLPTR, "Num must not be NULL");
    }
    assert_fails(aclGetViewOffset(NULL, &offset), NULLPTR, "tensor");
    assert_fails(aclGetViewOffset(tensor, NULL), NULLPTR, "offset");
    assert_fails(aclGetFormat(NULL, &format), NULLPTR, "tensor");
    assert_fails(aclGetFormat(tensor, NULL), NULLPTR, "format");
    assert_fails(aclGetDataType(NULL, &type), NULLPTR, "tensor");
    assert_fails(aclGetDataType(tensor, NULL), NULLPTR, "dataType");
    assert_ok(aclDestroyTensor(tensor));
    assert_fails(aclGetViewShape(tensor, &values, &count), INVALID, "was destroyed");
    assert_fails(aclDestroyTensor(tensor), INVALID, "was destroyed");
}

static void arrays_know_their_size(void **state)
{
    (void)state;
    aclIntArray *ints = aclCreateIntArray(DIMS(1, 2, 3), 3), *empty = aclCreateIntArray(NULL, 0);
    aclFloatArray *floats = aclCreateFloatArray((const float[]){1, 2}, 2);
    aclBoolArray *bools = aclCreateBoolArray((const bool[]){true}, 1);
    uint64_t sizes[4];
    assert_ok(aclGetIntArraySize(empty, &sizes[0]));
    assert_ok(aclGetBoolArraySize(bools, &sizes[1]));
    assert_ok(aclGetFloatArraySize(floats, &sizes[2]));
    assert_ok(aclGetIntArraySize(ints, &sizes[3]));
    assert_memory_equal(sizes, DIMS(0, 1, 2, 3), sizeof sizes);

    assert_fails(aclGetIntArraySize(NULL, sizes), NULLPTR, "array must not be NULL");
    assert_fails(aclGetIntArraySize(ints, NULL), NULLPTR, "size must not be NULL");
    assert_fails(aclDestroyIntArray((aclIntArray *)floats), INVALID, "is an aclFloatArray");
    assert_refused(aclCreateBoolArray(NULL, 1), "value must not be NULL");
    assert_ok(aclDestroyIntArray(ints));
    assert_ok(aclDestroyIntArray(empty));
    assert_ok(aclDestroyFloatArray(floats));
    assert_ok(aclDestroyBoolArray(bools));
}

static void a_list_destroys_its_tensors(void **state)
{
    (void)state;
    allow_findings();
    aclTensor *first = create(NULL, 0, NULL, 0), *second = create(NULL, 0, NULL, 0);
    const aclTensor *members[] = {first, NULL, second, first};
    aclTensorList *list = aclCreateTensorList(members, 4);
    uint64_t size;
    assert_ok(aclGetTensorListSize(list, &size));
    assert_int_equal(size, 4);
    assert_ok(aclDestroyTensorList(list));
    assert_fails(aclDestroyTensor(second), INVALID, "was destroyed");
    assert_fails(aclDestroyTensorList(list), INVALID, "was destroyed");
    assert_refused(aclCreateTensorList(members, 4), "value[0]");
}

static void a_list_destroys_its_scalars(void **state)
{
    (void)state;
    allow_findings();
    double value = 1;
    assert_refused(aclCreateScalar(NULL, ACL_DOUBLE), "value must not be NULL");
    assert_refused(aclCreateScalar(&value, ACL_STRING), "dataType is 13 (STRING)");
    assert_ok(aclDestroyScalar(aclCreateScalar(&value, ACL_DOUBLE)));
    const aclScalar *member = aclCreateScalar(&value, ACL_DOUBLE);
    aclScalarList *list = aclCreateScalarList(&member, 1);
    uint64_t size;
    assert_ok(aclGetScalarListSize(list, &size));
    assert_int_equal(size, 1);
    assert_ok(aclDestroyScalarList(list));
    assert_fails(aclDestroyScalar(member), INVALID, "was destroyed");
}

static void destroying_null_succeeds(void **state)
{
    (void)state;
    assert_ok(aclnnInit(NULL));
    assert_ok(aclDestroyTensor(NULL));
    assert_ok(aclDestroyScalar(NULL));
    assert_ok(aclDestroyIntArray(NULL));
    assert_ok(aclDestroyFloatArray(NULL));
    assert_ok(aclDestroyBoolArray(NULL));
    assert_ok(aclDestroyTensorList(NULL));
    assert_ok(aclDestroyScalarList(NULL));
    assert_ok(aclDestroyAclOpExecutor(NULL));
    assert_ok(aclnnFinalize());
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        device_test(a_tensor_keeps_a_copy_of_its_description),
        device_test(strides_and_storage_have_defaults),
        device_test(bad_tensors_are_refused),
        device_test(ranks_and_lengths_have_limits),
        device_test(tensor_getters_check_their_arguments),
        device_test(arrays_know_their_size),
        device_test(a_list_destroys_its_tensors),
        device_test(a_list_destroys_its_scalars),
        device_test(destroying_null_succeeds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
