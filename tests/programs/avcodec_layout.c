// Our declarations of FFmpeg's structs and constants, against the real headers. `make test-ffmpeg`
// compiles this with each version's.
#include <libavcodec/avcodec.h>
#include <libavutil/opt.h>
#include <stddef.h>

#include "video/avcodec_api.h"

#define SAME(ours, theirs, field)                        \
    (offsetof(ours, field) == offsetof(theirs, field) && \
     sizeof((ours *)0)->field == sizeof((theirs *)0)->field)

// NOLINTBEGIN(bugprone-sizeof-expression)
_Static_assert(SAME(sa_av_frame, AVFrame, data) && SAME(sa_av_frame, AVFrame, linesize) &&
                   SAME(sa_av_frame, AVFrame, width) && SAME(sa_av_frame, AVFrame, height) &&
                   SAME(sa_av_frame, AVFrame, format) && SAME(sa_av_frame, AVFrame, pts),
               "AVFrame");
_Static_assert(SAME(sa_av_packet, AVPacket, pts) && SAME(sa_av_packet, AVPacket, data) &&
                   SAME(sa_av_packet, AVPacket, size),
               "AVPacket");
// NOLINTEND(bugprone-sizeof-expression)
_Static_assert(offsetof(AVFrame, pict_type) == (LIBAVCODEC_VERSION_MAJOR < 62
                                                    ? offsetof(sa_av_frame, pict_type_before_62)
                                                    : offsetof(sa_av_frame, pict_type_from_62)),
               "pict_type");
_Static_assert(SA_AV_EOF == AVERROR_EOF && SA_AV_PICTURE_TYPE_I == (int)AV_PICTURE_TYPE_I &&
                   SA_AV_SEARCH_CHILDREN == AV_OPT_SEARCH_CHILDREN && AV_PIX_FMT_YUV420P == 0,
               "constants");
