#include "compiler/conversion.h"

#include <string.h>

#include "base/text.h"

char *sa_convert_new_name(sa_conversion *self, const char *base, const char *role, size_t index)
{
    // The step between candidate indexes is chosen so that two tensors never try the same one.
    for (;; index += SA_MAX_TENSORS) {
        char *name = sa_signature_printf(self->signature, "%.200s/%s_%zu", base, role, index);
        if (!name || sa_graph_find(&self->graph, sa_bytes_of(name)) == SA_NONE)
            return name;
    }
}

aclError sa_convert_copy_name(sa_conversion *self, sa_bytes name, char **out_name)
{
    if (name.size == 0 || memchr(name.data, 0, name.size))
        return SA_INVALID("the name of an input or output (\"%.*s\") is empty or has a zero byte",
                          SA_BYTES_TEXT(name));
    *out_name = sa_signature_printf(self->signature, "%.*s", SA_BYTES_TEXT(name));
    return *out_name ? ACL_SUCCESS : SA_NO_MEMORY;
}

void sa_convert_advise(sa_conversion *self, const char *format, ...)
{
    char line[SA_MESSAGE_SIZE];
    SA_FORMAT_ARGUMENTS(line, format);
    sa_buffer_printf(self->advice, "%s\n", line);
}
