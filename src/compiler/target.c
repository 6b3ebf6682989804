// --soc_version and the precision flags, which the file records, and what the chip would refuse.

#include "base/log.h"
#include "compiler/conversion.h"
#include "om/review.h"
#include "precision/keep_list.h"
#include "precision/mode.h"

static aclError choose_mode(const sa_convert_options *options, const sa_precision_mode **out_mode)
{
    if (options->precision_mode && options->precision_mode_v2)
        return SA_INVALID("--precision_mode and --precision_mode_v2 exclude each other; give one");
    if (options->precision_mode)
        return sa_precision_mode_find("--precision_mode", options->precision_mode, SA_OLD_FLAG,
                                      out_mode);
    return sa_precision_mode_find("--precision_mode_v2", options->precision_mode_v2, SA_NEW_FLAG,
                                  out_mode);
}

// Both lists are checked, although each counts in some modes only.
static aclError read_lists(const sa_conversion *self, const sa_precision_mode *mode,
                           sa_buffer *kept)
{
    const sa_convert_options *options = self->options;
    if (options->modify_mixlist)
        SA_TRY(
            sa_keep_list_read("--modify_mixlist", options->modify_mixlist, sa_mixlist_parse, kept));
    kept->size = mode->is_mixed ? kept->size : 0;
    if (options->keep_dtype)
        SA_TRY(sa_keep_list_read("--keep_dtype", options->keep_dtype, sa_keep_list_parse, kept));
    sa_keep_list_warn_of_unknown_nodes(kept, self->graph.nodes, self->graph.node_count);
    return ACL_SUCCESS;
}

aclError sa_convert_target(sa_conversion *self)
{
    const sa_convert_options *options = self->options;
    const sa_precision_mode *mode;
    SA_TRY(choose_mode(options, &mode));
    sa_buffer kept = {0};
    aclError status = read_lists(self, mode, &kept);
    sa_chip_target *target = &self->signature->target;
    if (status == ACL_SUCCESS && (options->soc_version || options->precision_mode ||
                                  options->precision_mode_v2 || kept.size)) {
        target->soc = sa_signature_printf(self->signature, "%s",
                                          options->soc_version ? options->soc_version : "");
        target->mode = sa_signature_printf(self->signature, "%s", mode->name);
        target->kept =
            sa_signature_printf(self->signature, "%.*s", (int)kept.size, sa_buffer_text(&kept));
        status = target->soc && target->mode && target->kept ? ACL_SUCCESS : SA_NO_MEMORY;
    }
    sa_buffer_free(&kept);
    return status;
}

void sa_convert_warn(const sa_conversion *self)
{
    const char *soc = self->options->soc_version;
    const sa_family family = sa_recorded_family(self->signature);
    if (soc && family == SA_FAMILY_UNKNOWN)
        sa_warn("--soc_version is \"%s\", which is no chip that softacl knows, so no chip's limits "
                "are checked; a name is spelt like Ascend310P3, Ascend310B4 or Ascend910B4",
                soc);
    sa_buffer remarks = {0};
    sa_review_static_aipp(self->signature, &remarks);
    sa_review_for_chip(self->signature, family, &remarks, &remarks);
    SA_EACH_LINE (line, length, &remarks)
        sa_warn("%.*s", length, line);
    sa_buffer_free(&remarks);
}
