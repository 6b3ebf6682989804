#include "om/om.h"

#include <stdio.h>
#include <string.h>
#include <zlib.h>

#include "check/check.h"
#include "onnx/onnx.h"
#include "onnx/status.h"

#define PRODUCER "softacl atc"
#define KEY "softacl.om"
#define CONVERT_AGAIN "convert the ONNX model again with softacl's atc"

// Every format version starts like this, with its own number.
#define VERSION_LABEL "version "
#define BEFORE_LENGTH VERSION_LABEL "0001\nlength "
#define BEFORE_CRC BEFORE_LENGTH "0000000000\ncrc "
#define HEADER BEFORE_CRC "00000000"

enum { VERSION = 1, VERSION_DIGITS = 4, LENGTH_DIGITS = 10, CRC_DIGITS = 8 };
enum {
    KEY_AT = 1 + SA_WIRE_LENGTH_BYTES + 2,
    TEXT_AT = KEY_AT + sizeof KEY - 1 + 1 + SA_WIRE_LENGTH_BYTES,
    VERSION_AT = TEXT_AT + sizeof VERSION_LABEL - 1,
    LENGTH_AT = TEXT_AT + sizeof BEFORE_LENGTH - 1,
    CRC_AT = TEXT_AT + sizeof BEFORE_CRC - 1,
    SIGNATURE_AT = CRC_AT + CRC_DIGITS,
};

// The producer's name is found even if a damaged length hides all the fields.
static bool starts_with_key(sa_bytes image)
{
    return image.size >= KEY_AT &&
           sa_bytes_start_with((sa_bytes){image.data + KEY_AT, image.size - KEY_AT}, KEY);
}

static bool is_mark(const sa_wire *field)
{
    if (field->tag == ONNX_MODEL_METADATA)
        return sa_bytes_are(sa_wire_find(field->content, ONNX_ENTRY_KEY), KEY);
    return field->tag == ONNX_MODEL_PRODUCER_NAME && sa_bytes_are(field->content, PRODUCER);
}

sa_model_kind sa_om_recognise(sa_bytes image)
{
    if (sa_bytes_start_with(image, "IMOD"))
        return SA_VENDOR_OM;
    for (sa_wire wire = {.rest = image}; sa_wire_next(&wire);)
        if (is_mark(&wire))
            return SA_OUR_OM;
    return starts_with_key(image) ? SA_OUR_OM : SA_PLAIN_ONNX;
}

aclError sa_om_refuse_vendor(void)
{
    return SA_UNSUPPORTED(ACL_ERROR_PARSE_MODEL,
                          "the model was compiled by the vendor's atc and holds "
                          "NPU code, which no CPU can run; " CONVERT_AGAIN);
}

static void format_crc(sa_bytes image, char out_digits[CRC_DIGITS + 1])
{
    uLong crc = crc32_z(0, image.data, CRC_AT);
    crc = crc32_z(crc, image.data + SIGNATURE_AT, image.size - SIGNATURE_AT);
    snprintf(out_digits, CRC_DIGITS + 1, "%08x", (uint32_t)crc);
}

static aclError check_header(sa_bytes image)
{
    int64_t version, length;
    if (image.size < SIGNATURE_AT || !starts_with_key(image) ||
        !sa_bytes_to_number((sa_bytes){image.data + VERSION_AT, VERSION_DIGITS}, &version))
        return SA_DAMAGED("the .om file was edited by another tool, or is damaged; make any "
                          "changes to the original, and " CONVERT_AGAIN);
    if (version > VERSION)
        return SA_DAMAGED("the .om file has format version %jd, which is newer than this softacl "
                          "reads (%d); upgrade softacl, or " CONVERT_AGAIN,
                          (intmax_t)version, VERSION);
    if (sa_bytes_to_number((sa_bytes){image.data + LENGTH_AT, LENGTH_DIGITS}, &length) &&
        (size_t)length != image.size)
        return SA_DAMAGED("the .om file has %zu bytes but was written with %jd, so it is "
                          "truncated, damaged or edited; copy it again, or " CONVERT_AGAIN,
                          image.size, (intmax_t)length);
    return ACL_SUCCESS;
}

aclError sa_om_read(sa_bytes image, sa_signature **out_signature)
{
    SA_TRY(check_header(image));
    char crc[CRC_DIGITS + 1];
    format_crc(image, crc);
    sa_wire first = {.rest = image};
    sa_bytes text = {0};
    if (sa_wire_next(&first) && first.tag == ONNX_MODEL_METADATA)
        text = sa_wire_find(first.content, ONNX_ENTRY_VALUE);
    size_t header = sizeof HEADER - 1;
    if (memcmp(crc, image.data + CRC_AT, CRC_DIGITS) != 0 || text.size < header ||
        !sa_bytes_are(sa_wire_find(image, ONNX_MODEL_PRODUCER_NAME), PRODUCER))
        return SA_DAMAGED("the .om file fails its checksum, so it is damaged or was edited by "
                          "another tool; copy it again, or " CONVERT_AGAIN);
    return sa_signature_read((sa_bytes){text.data + header, text.size - header}, out_signature);
}

void sa_om_begin(sa_buffer *image, const sa_signature *signature)
{
    size_t entry = sa_wire_begin(image, ONNX_MODEL_METADATA);
    sa_wire_put_text(image, ONNX_ENTRY_KEY, KEY);
    size_t value = sa_wire_begin(image, ONNX_ENTRY_VALUE);
    sa_buffer_append(image, HEADER, sizeof HEADER - 1);
    sa_signature_write(signature, image);
    sa_wire_end(image, value);
    sa_wire_end(image, entry);
    sa_wire_put_text(image, ONNX_MODEL_PRODUCER_NAME, PRODUCER);
}

aclError sa_om_seal(sa_buffer *image)
{
    if (image->failed)
        return SA_NO_MEMORY_FOR("the converted model");
    if (image->size > SA_MAX_MODEL_BYTES)
        return SA_INVALID("the converted model has %zu bytes; the limit is 2 GiB", image->size);
    char digits[LENGTH_DIGITS + 1];
    snprintf(digits, sizeof digits, "%010u", (uint32_t)image->size);
    memcpy(image->data + LENGTH_AT, digits, LENGTH_DIGITS);
    format_crc((sa_bytes){image->data, image->size}, digits);
    memcpy(image->data + CRC_AT, digits, CRC_DIGITS);
    return ACL_SUCCESS;
}
