// Turns packets into frames. Packets are numbered from 0, and each gets exactly one outcome: at
// once, or in display order during a later call. One thread may use a decoder at a time.
#pragma once

#include "video/annexb.h"
#include "video/frame.h"

enum { SA_DECODER_MOST_DELAY = 32 }; // So many packets later, one without a picture has failed.

typedef struct sa_decoded {
    uint64_t number;
    const sa_video_frame *frame; // It lasts for the call.
    const char *failure;         // If both are NULL, the packet had no slice.
} sa_decoded;

typedef void sa_decoded_sink(void *context, const sa_decoded *outcome);
typedef struct sa_video_decoder sa_video_decoder; // An sa_object.

SA_TOOL_API aclError sa_video_decoder_open(sa_codec codec, sa_decoded_sink *sink, void *context,
                                           sa_video_decoder **out_decoder);
SA_TOOL_API void sa_video_decode(sa_video_decoder *self, const uint8_t *packet, size_t size);
// Gives all outstanding outcomes. A new stream may follow.
SA_TOOL_API void sa_video_decoder_drain(sa_video_decoder *self);

// A mistake in how a stream is fed: a finding in checked mode, and otherwise a logged warning.
void sa_video_misuse(const char *rule, const char *format, ...) SA_PRINTF(2, 3);
