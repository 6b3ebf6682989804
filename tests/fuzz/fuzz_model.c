// An ONNX model, or a .om file, whose length and CRC are repaired first.
#include <stdlib.h>

#include "fuzz.h"
#include "om/om.h"

enum { OM_HEADER_BYTES = 67 };

bool fuzz(sa_bytes input)
{
    if (sa_om_recognise(input) == SA_PLAIN_ONNX)
        return convert_model(input, &(sa_convert_options){0});
    sa_signature *signature;
    if (sa_om_read(input, &signature) == ACL_SUCCESS)
        sa_release(signature);
    sa_buffer image = {.data = exact_copy(input), .size = input.size};
    if (image.size >= OM_HEADER_BYTES)
        sa_om_seal(&image);
    bool accepted = use_model((sa_bytes){image.data, image.size});
    free(image.data);
    return accepted;
}
