// Model files from C, where a leak or a stray access shows.
#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "base/file.h"
#include "base/resource.h"
#include "compiler/convert.h"
#include "om/om.h"
#include "onnx/onnx.h"
#include "tasks.h"

static sa_bytes read_model(const char *name)
{
    char path[4096];
    uint8_t *data;
    size_t size;
    snprintf(path, sizeof path, "%s/%s", SA_TEST_MODELS, name);
    assert_int_equal(sa_file_read(path, SIZE_MAX, &data, &size), 0);
    return (sa_bytes){data, size};
}

static void a_whole_life_leaves_nothing_behind(void **state)
{
    (void)state;
    allow_findings();
    float x[] = {0, 5, 0, 7};
    int64_t length = 4, found[2];
    uint32_t id;
    sa_bytes image = read_model("format1-ranges.om");
    assert_ok(aclmdlLoadFromMem(image.data, image.size, &id));
    sa_free((void *)image.data);
    aclmdlDesc *desc = aclmdlCreateDesc();
    assert_ok(aclmdlGetDesc(desc, id));

    aclmdlDataset *inputs = aclmdlCreateDataset(), *outputs = aclmdlCreateDataset();
    aclDataBuffer *input = aclCreateDataBuffer(x, sizeof x), *output = aclCreateDataBuffer(NULL, 0);
    aclTensorDesc *shape = aclCreateTensorDesc(ACL_FLOAT, 1, &length, ACL_FORMAT_ND);
    assert_ok(aclmdlAddDatasetBuffer(inputs, input));
    assert_ok(aclmdlAddDatasetBuffer(outputs, output));
    assert_ok(aclmdlSetDatasetTensorDesc(inputs, shape, 0));
    assert_ok(aclmdlExecute(id, inputs, outputs));
    assert_ok(aclmdlExecuteAsync(id, inputs, outputs, NULL));
    assert_ok(aclmdlUnload(id));

    void *result = aclGetDataBufferAddr(output);
    assert_ok(aclrtMemcpy(found, sizeof found, result, sizeof found, ACL_MEMCPY_DEVICE_TO_HOST));
    assert_memory_equal(found, ((int64_t[]){1, 3}), sizeof found);
    assert_ok(aclrtFree(result));
    aclDestroyTensorDesc(shape);
    assert_ok(aclDestroyDataBuffer(input));
    assert_ok(aclDestroyDataBuffer(output));
    assert_ok(aclmdlDestroyDataset(inputs));
    assert_ok(aclmdlDestroyDataset(outputs));
    assert_ok(aclmdlDestroyDesc(desc));
}

// Whether the text is accepted. If it is, it must be whole enough to print and to write again.
static bool accepts(sa_bytes text)
{
    sa_signature *signature;
    sa_capture capture;
    sa_capture_begin(&capture);
    aclError status = sa_signature_read(text, &signature);
    sa_capture_end(&capture);
    if (status != ACL_SUCCESS) {
        assert_int_equal(status, ACL_ERROR_GE_EXEC_MODEL_DATA_SIZE_INVALID);
        assert_true(capture.message[0]);
        return false;
    }
    sa_buffer written = {0};
    sa_signature_summarise(signature, &written);
    sa_signature_write(signature, &written);
    assert_false(written.failed);
    sa_buffer_free(&written);
    sa_release(signature);
    return true;
}

// A checksum stops accidents, but anyone can compute one.
static void a_signature_with_any_word_changed_does_no_harm(void **state)
{
    (void)state;
    static const char *const words[] = {
        "", "-1", "0", "1", "2", "3", "5", "128", "4096", "9223372036854775807", "=", "=%4"};
    sa_bytes image = read_model("format1-gears.om");
    sa_signature *signature;
    sa_buffer text = {0};
    assert_ok(sa_om_read(image, &signature));
    sa_signature_write(signature, &text);
    const char *whole = sa_buffer_text(&text);
    assert_non_null(memmem(image.data, image.size, whole, text.size));

    size_t tried = 0, accepted = 0;
    for (size_t start = 1, end; start < text.size; start = end + 1) {
        end = start + strcspn(whole + start, " \n");
        assert_false(accepts((sa_bytes){text.data, start}));
        for (size_t i = 0; i < SA_COUNT(words); i++, tried++) {
            sa_buffer changed = {0};
            sa_buffer_printf(&changed, "%.*s%s%s", (int)start, whole, words[i], whole + end);
            accepted += accepts((sa_bytes){changed.data, changed.size});
            sa_buffer_free(&changed);
        }
    }
    assert_in_range(accepted, 1, tried / 2);
    sa_buffer_free(&text);
    sa_release(signature);
    sa_free((void *)image.data);
}

static void nesting_has_a_limit(void **state)
{
    (void)state;
    static const uint32_t cycle[] = {ONNX_GRAPH_NODE, ONNX_NODE_ATTRIBUTE, ONNX_ATTRIBUTE_GRAPH};
    enum { DEPTH = 3000 };
    size_t begun[DEPTH];
    sa_buffer model = {0};
    sa_wire_put_number(&model, ONNX_MODEL_IR_VERSION, 8);
    sa_wire_put_text(&model, ONNX_MODEL_OPSET, "");
    for (size_t i = 0; i < DEPTH; i++)
        begun[i] = sa_wire_begin(&model, i == 0 ? ONNX_MODEL_GRAPH : cycle[(i - 1) % 3]);
    for (size_t i = 0; i < DEPTH; i++)
        sa_wire_end(&model, begun[i]);
    uint32_t id;
    assert_fails(aclmdlLoadFromMem(model.data, model.size, &id),
                 ACL_ERROR_GE_EXEC_MODEL_DATA_SIZE_INVALID, "nested more than 100 deep");
    sa_buffer_free(&model);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        device_test(a_whole_life_leaves_nothing_behind),
        device_test(a_signature_with_any_word_changed_does_no_harm),
        device_test(nesting_has_a_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
