// Text files are UTF-8, or UTF-16 with a byte-order mark.
#pragma once

#include "acl/acl_base.h"
#include "base/buffer.h"

typedef enum sa_byte_order_mark { SA_NO_MARK, SA_UTF8_MARK, SA_UTF16_MARK } sa_byte_order_mark;

sa_byte_order_mark sa_text_mark(const void *bytes, size_t size);

// Appends a file's content as UTF-8, without its mark. Other bytes than UTF-16 are not checked.
// Fails with a message, and with ACL_ERROR_INVALID_PARAM or ACL_ERROR_BAD_ALLOC.
aclError sa_text_decode(const void *bytes, size_t size, sa_buffer *out_text);
