#include "precision/session.h"

#include <string.h>

#include "base/log.h"
#include "base/resource.h"
#include "base/settings.h"
#include "om/review.h"
#include "onnx/status.h"
#include "precision/nodes.h"
#include "precision/rewrite.h"

static aclError rewrite(sa_rounding *rounding, sa_bytes image, const char *kept, sa_buffer *out)
{
    sa_graph graph;
    aclError status = sa_graph_read(image, &graph);
    if (status == ACL_SUCCESS)
        status = sa_rounding_describe_nodes(rounding, &graph);
    if (status == ACL_SUCCESS) {
        sa_rounding_keep(rounding, kept ? kept : "");
        status = sa_rounding_rewrite(rounding, &graph, out);
    }
    sa_graph_free(&graph);
    return status;
}

static aclError open_rounded(sa_bytes image, bool may_spoil, const sa_signature *signature,
                             sa_rounding *rounding, sa_session **out_session)
{
    const sa_precision_mode *mode;
    if (sa_precision_mode_find("the model's precision mode", signature->target.mode,
                               SA_OLD_FLAG | SA_NEW_FLAG, &mode) != ACL_SUCCESS)
        return ACL_ERROR_GE_LOAD_MODEL;
    if (mode->caveat && !rounding->is_study)
        sa_warn("the model's precision mode is %s; %s", mode->name, mode->caveat);
    rounding->scope = mode->scope;
    rounding->saturates = sa_named_family(signature) & SA_SATURATING_FAMILIES;
    sa_buffer copy = {0};
    aclError status = rewrite(rounding, image, signature->target.kept, &copy);
    if (may_spoil) // The copy takes its place, so loading needs no more memory than usual.
        sa_pages_discard(image.data, image.size);
    if (status == ACL_SUCCESS)
        status = sa_engine_open((sa_bytes){copy.data, copy.size}, SA_FOR_SPEED, &rounding->hook,
                                out_session);
    sa_buffer_free(&copy);
    return status;
}

aclError sa_session_open(sa_bytes image, const sa_signature *signature, sa_loading how,
                         sa_session **out_session, sa_rounding **out_rounding)
{
    const char *setting = how.arithmetic == SA_AS_SETTINGS_SAY ? sa_settings_get()->precision : "";
    const bool as_chip = strcmp(setting, "chip") == 0;
    if (*setting && !as_chip && strcmp(setting, "model") != 0)
        return SA_FAIL(ACL_ERROR_GE_LOAD_MODEL,
                       "SOFTACL_PRECISION is \"%s\"; it must be chip or model, or unset", setting);
    if (!as_chip && how.arithmetic != SA_AS_STUDY)
        return sa_engine_open(image, SA_FOR_SPEED, NULL, out_session);
    if (!(*out_rounding = sa_rounding_new()))
        return SA_NO_MEMORY;
    (*out_rounding)->is_study = how.arithmetic == SA_AS_STUDY;
    return open_rounded(image, how.may_spoil, signature, *out_rounding, out_session);
}
