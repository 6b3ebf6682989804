// The .om file: an ONNX model with two marks, so that no one fault makes it pass for plain ONNX.
//
// The first field is a metadata entry. Its value is text: the format version, the file's length,
// a CRC-32 of every byte but its own eight digits, and the signature. The second mark is the
// producer's name.
#pragma once

#include "om/signature.h"
#include "onnx/wire.h"

typedef enum sa_model_kind { SA_PLAIN_ONNX, SA_OUR_OM, SA_VENDOR_OM } sa_model_kind;

// Goes by marks alone: whatever has none counts as plain ONNX.
sa_model_kind sa_om_recognise(sa_bytes image);

// Explains why a vendor's file cannot be used, and returns ACL_ERROR_PARSE_MODEL.
aclError sa_om_refuse_vendor(void);

// Checks every byte of one of our files, and gives its signature.
aclError sa_om_read(sa_bytes image, sa_signature **out_signature);

// To write a file, begin an empty buffer, append the ONNX model's other fields, and seal it.
void sa_om_begin(sa_buffer *image, const sa_signature *signature);
aclError sa_om_seal(sa_buffer *image);
