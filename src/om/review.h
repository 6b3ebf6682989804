// What a converted model asks for that is a slip, or that a chip refuses. Each function appends one
// line to `remarks` for each thing that it sees.
#pragma once

#include "base/chip.h"
#include "om/signature.h"

void sa_review_static_aipp(const sa_signature *self, sa_buffer *remarks);
// `doubts` gets what depends on the toolkit's version.
void sa_review_for_chip(const sa_signature *self, sa_family family, sa_buffer *remarks,
                        sa_buffer *doubts);

// The family of the chip that atc was given, or SA_FAMILY_UNKNOWN.
SA_TOOL_API sa_family sa_recorded_family(const sa_signature *self);
// That of SOFTACL_SOC if it is set, and otherwise the recorded one.
SA_TOOL_API sa_family sa_named_family(const sa_signature *self);
