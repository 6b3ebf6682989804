// The picture that is sent along with a packet, from its checks to its write-back.
#pragma once

#include "dvpp/video/vdec_desc.h"
#include "video/decoder.h"

enum { SA_VDEC_FAILED = 1, SA_VDEC_NO_PICTURE = 0x20000 }; // Values of RetCode.

aclError sa_vdec_output_open(sa_video_send *send, const acldvppPicDesc *output,
                             const sa_vdec_settings *settings);
// Adds what the send will write, to the set that it holds until its callback.
void sa_vdec_output_describe(const sa_video_send *send, sa_access_set *accesses);
// On failure no byte is written.
aclError sa_vdec_output_fill(sa_video_send *send, const sa_video_frame *frame,
                             const sa_vdec_settings *settings, sa_buffer *scratch);
void sa_vdec_output_write_back(const sa_video_send *send, uint32_t ret_code);
