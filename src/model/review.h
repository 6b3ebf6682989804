// What checked mode is told about a model as a whole.
#pragma once

#include "om/signature.h"

void sa_model_review(const sa_signature *signature);
// Makes a note of each line, and frees them.
void sa_model_note_slips(sa_buffer *remarks);
