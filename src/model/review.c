#include "model/review.h"

#include "check/check.h"
#include "om/review.h"

void sa_model_note_slips(sa_buffer *remarks)
{
    SA_EACH_LINE (line, length, remarks)
        sa_check_note(
            SA_SUSPICIOUS,
            "these AIPP settings are legal, but seldom meant; `softacl config` writes right ones",
            "%.*s", length, line);
    sa_buffer_free(remarks);
}

void sa_model_review(const sa_signature *signature)
{
    const sa_family recorded = sa_recorded_family(signature), named = sa_named_family(signature);
    if (recorded != SA_FAMILY_UNKNOWN && recorded != named)
        sa_check_chip_limit("the model was converted for %s, and %s is of another family; convert "
                            "it with --soc_version=%s",
                            signature->target.soc, sa_settings_get()->soc_name,
                            sa_settings_get()->soc_name);
    sa_buffer remarks = {0}, doubts = {0}, slips = {0};
    sa_review_for_chip(signature, named, &remarks, &doubts);
    SA_EACH_LINE (line, length, &remarks)
        sa_check_named_chip_limit("%.*s", length, line);
    SA_EACH_LINE (line, length, &doubts)
        sa_check_note(SA_CHIP_LIMIT, "with an older toolkit, use gears or a fixed shape", "%.*s",
                      length, line);
    sa_buffer_free(&remarks);
    sa_buffer_free(&doubts);
    sa_review_static_aipp(signature, &slips);
    sa_model_note_slips(&slips);
}
