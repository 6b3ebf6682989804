// Tells checked mode what a DVPP task has accessed.
#pragma once

#include "check/check.h"
#include "dvpp/picture.h"

void sa_dvpp_reads_file(sa_access_set *accesses, const sa_span *file);

void sa_dvpp_reads_rect(sa_access_set *accesses, const sa_picture *input, sa_rect rect,
                        bool with_chroma);
void sa_dvpp_writes_rect(sa_access_set *accesses, const sa_picture *output, sa_rect rect);
// A decoder writes every byte, padding included, for a picture of this size.
void sa_dvpp_decodes(sa_access_set *accesses, const sa_picture *output, uint32_t width,
                     uint32_t height);
// The layout of a picture, without the writing of its bytes.
void sa_dvpp_holds_picture(sa_access_set *accesses, const sa_picture *output);

// RetCode, and those fields of the description that the task changes.
void sa_dvpp_writes_back(sa_access_set *accesses, const sa_picture *output, bool succeeded);
// In its place for a paste: streams may share a canvas, and only need its description to live.
void sa_dvpp_shares_canvas(sa_access_set *accesses, const sa_picture *output);
