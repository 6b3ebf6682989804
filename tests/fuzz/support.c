#include <stdlib.h>
#include <string.h>

#include "base/arith.h"
#include "fuzz.h"
#include "tensor/dtype.h"

void assert_printable(const char *text, bool lines)
{
    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        assert((*at >= ' ' && *at != 0x7F) || (lines && *at == '\n'));
}

bool fuzz_checked(sa_bytes input)
{
    sa_capture capture;
    sa_capture_begin(&capture);
    bool accepted = fuzz(input);
    sa_capture_end(&capture);
    assert(accepted || capture.message[0]);
    assert_printable(capture.message, false);
    return accepted;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_checked((sa_bytes){data, size});
    return 0;
}

uint32_t take_number(sa_bytes *input, size_t bytes)
{
    uint32_t number = 0;
    for (size_t i = 0; i < bytes; i++)
        number = number << 8 | (input->size ? input->data[--input->size] : 0);
    return number;
}

uint8_t *exact_copy(sa_bytes bytes)
{
    uint8_t *copy = malloc(bytes.size); // NOLINT(clang-analyzer-optin.portability.UnixAPI)
    assert(copy);
    return bytes.size ? memcpy(copy, bytes.data, bytes.size) : copy;
}

aclDataType pixel_type(uint32_t choice)
{
    static const aclDataType types[] = {ACL_UINT8, ACL_INT8, ACL_FLOAT16, ACL_FLOAT};
    return types[choice % SA_COUNT(types)];
}

void run_aipp(const sa_aipp_settings *settings, sa_aipp_tensor tensor)
{
    enum { MAX_BYTES = 1 << 19 };
    sa_aipp_xy size = sa_aipp_output_size(&settings->common, sa_aipp_image_at(settings, 0));
    assert(size.w > 0 && size.h > 0);
    size_t pixels = (size_t)size.w * size.h;
    size_t source_bytes = tensor.batch * sa_aipp_source_bytes(&settings->common);
    if (pixels > MAX_BYTES / 4 / tensor.batch || source_bytes > MAX_BYTES)
        return;
    uint8_t *source = malloc(source_bytes);
    tensor.data = malloc(tensor.batch * tensor.channels * pixels * sa_dtype_size(tensor.type));
    assert(source && tensor.data);
    memset(source, 0xC5, source_bytes);
    assert(sa_aipp_run(settings, source, &tensor) == ACL_SUCCESS);
    free(tensor.data);
    free(source);
}
