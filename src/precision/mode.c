#include "precision/mode.h"

#include <string.h>

#include "base/arith.h"
#include "base/buffer.h"
#include "base/error.h"

static const char mixed[] = "the vendor's lists for it are not public, so softacl rounds every "
                            "node but those of --modify_mixlist's black list";
static const char other_type[] =
    "softacl does not round to bf16 or hif8, so the model keeps its own types";

static const sa_precision_mode modes[] = {
    {"fp16", SA_NEW_FLAG, SA_ROUND_ALL},
    {"force_fp16", SA_OLD_FLAG, SA_ROUND_ALL},
    {"allow_fp32_to_fp16", SA_OLD_FLAG, SA_ROUND_MATRIX_NODES},
    {"cube_fp16in_fp32out", SA_OLD_FLAG | SA_NEW_FLAG, SA_ROUND_MATRIX_INPUTS},
    {"force_fp32", SA_OLD_FLAG, SA_ROUND_MATRIX_INPUTS},
    {"origin", SA_NEW_FLAG, SA_ROUND_NOTHING},
    {"must_keep_origin_dtype", SA_OLD_FLAG, SA_ROUND_NOTHING},
    {"mixed_float16", SA_NEW_FLAG, SA_ROUND_ALL, true, mixed},
    {"allow_mix_precision", SA_OLD_FLAG, SA_ROUND_ALL, true, mixed},
    {"allow_mix_precision_fp16", SA_OLD_FLAG, SA_ROUND_ALL, true, mixed},
    {"mixed_bfloat16", SA_NEW_FLAG, SA_ROUND_NOTHING, false, other_type},
    {"mixed_hif8", SA_NEW_FLAG, SA_ROUND_NOTHING, false, other_type},
    {"cube_hif8", SA_NEW_FLAG, SA_ROUND_NOTHING, false, other_type},
    {"allow_mix_precision_bf16", SA_OLD_FLAG, SA_ROUND_NOTHING, false, other_type},
    {"allow_fp32_to_bf16", SA_OLD_FLAG, SA_ROUND_NOTHING, false, other_type},
};

aclError sa_precision_mode_find(const char *subject, const char *name, unsigned flags,
                                const sa_precision_mode **out_mode)
{
    for (*out_mode = modes; *out_mode < modes + SA_COUNT(modes); ++*out_mode)
        if (!name || ((*out_mode)->flags & flags && strcmp(name, (*out_mode)->name) == 0))
            return ACL_SUCCESS;
    *out_mode = modes;
    sa_buffer names = {0};
    for (size_t i = 0; i < SA_COUNT(modes); i++)
        if (modes[i].flags & flags)
            sa_buffer_printf(&names, "%s%s", names.size ? ", " : "", modes[i].name);
    sa_error_report("%s is \"%.200s\"; it must be one of %s", subject, name,
                    sa_buffer_text(&names));
    sa_buffer_free(&names);
    return ACL_ERROR_INVALID_PARAM;
}
