// AIPP settings that are legal, and yet almost surely a slip or beyond a chip. Each function
// appends one line to `remarks` for each thing that it sees.
#pragma once

#include "aipp/config.h"

// `tensor` needs no data.
SA_TOOL_API void sa_aipp_review(const sa_aipp_settings *settings, const sa_aipp_tensor *tensor,
                                sa_buffer *remarks);
// What only the file shows.
void sa_aipp_review_op(const sa_aipp_op *op, sa_buffer *remarks);
// What every chip refuses in static settings.
SA_TOOL_API void sa_aipp_review_for_chips(const sa_aipp_settings *settings, sa_buffer *remarks);
