// The machine's libavcodec, which is loaded at first use.
#pragma once

#include <stdbool.h>

#include "acl/acl_base.h"
#include "base/attributes.h"
#include "video/avcodec_api.h"

typedef struct sa_av_library {
// NOLINTNEXTLINE(bugprone-macro-parentheses): these are the parts of a declaration.
#define SA_AV_MEMBER(result, name, parameters) result(*name) parameters;
    SA_AV_FUNCTIONS(SA_AV_MEMBER)
#undef SA_AV_MEMBER
} sa_av_library;

// One decoder or encoder, with a frame and a packet to pass through it. Start from zeros.
typedef struct sa_av_session {
    const sa_av_library *av;
    const char *name;
    const sa_av_codec *codec;
    sa_av_context *context;
    sa_av_frame *frame;
    sa_av_packet *packet;
} sa_av_session;

// Takes the first of `names`, which end with NULL, that the library has. Without one it gives
// ACL_ERROR_FEATURE_UNSUPPORTED. End the session even after a failure.
aclError sa_av_begin(sa_av_session *session, bool encodes, const char *const *names);
// Both return whether the library has accepted it.
bool sa_av_set(const sa_av_session *session, const char *option, const char *format, ...)
    SA_PRINTF(3, 4);
bool sa_av_open(const sa_av_session *session);
void sa_av_end(sa_av_session *session);

typedef struct sa_av_facts {
    const char *path, *licence;
    unsigned version[3];
    const char *encoders[4]; // Those that we can use, and then NULL.
} sa_av_facts;

SA_TOOL_API aclError sa_av_identify(sa_av_facts *out_facts);
