// The part of FFmpeg's interface that we use, declared here so that one build serves libavcodec 58
// to 63. tests/c/test_avcodec_layout.c holds the structs against real headers.
#pragma once

#include <stdint.h>

typedef struct sa_av_codec sa_av_codec;
typedef struct sa_av_context sa_av_context;

// Only the library allocates these two, which go on beyond what is declared.
typedef struct sa_av_frame {
    uint8_t *data[8];
    int linesize[8];
    uint8_t **extended_data;
    int width, height, nb_samples, format;
    int pict_type_from_62, pict_type_before_62;
    int sample_aspect_ratio[2];
    int64_t pts;
} sa_av_frame;

typedef struct sa_av_packet {
    void *buf;
    int64_t pts, dts;
    uint8_t *data;
    int size;
} sa_av_packet;

enum { SA_AV_OLDEST = 58, SA_AV_NEWEST = 63, SA_AV_PICTURE_TYPE_I = 1, SA_AV_SEARCH_CHILDREN = 1 };
enum { SA_AV_EOF = -0x20464F45 };

#define SA_AV_FUNCTIONS(X)                                                \
    X(unsigned, avcodec_version, (void))                                  \
    X(const char *, avcodec_license, (void))                              \
    X(const sa_av_codec *, avcodec_find_decoder_by_name, (const char *))  \
    X(const sa_av_codec *, avcodec_find_encoder_by_name, (const char *))  \
    X(sa_av_context *, avcodec_alloc_context3, (const sa_av_codec *))     \
    X(int, avcodec_open2, (sa_av_context *, const sa_av_codec *, void *)) \
    X(void, avcodec_free_context, (sa_av_context **))                     \
    X(int, avcodec_send_packet, (sa_av_context *, const sa_av_packet *))  \
    X(int, avcodec_receive_frame, (sa_av_context *, sa_av_frame *))       \
    X(int, avcodec_send_frame, (sa_av_context *, const sa_av_frame *))    \
    X(int, avcodec_receive_packet, (sa_av_context *, sa_av_packet *))     \
    X(void, avcodec_flush_buffers, (sa_av_context *))                     \
    X(sa_av_packet *, av_packet_alloc, (void))                            \
    X(void, av_packet_unref, (sa_av_packet *))                            \
    X(void, av_packet_free, (sa_av_packet **))                            \
    X(int, av_new_packet, (sa_av_packet *, int))                          \
    X(sa_av_frame *, av_frame_alloc, (void))                              \
    X(void, av_frame_unref, (sa_av_frame *))                              \
    X(void, av_frame_free, (sa_av_frame **))                              \
    X(int, av_frame_get_buffer, (sa_av_frame *, int))                     \
    X(int, av_opt_set, (void *, const char *, const char *, int))         \
    X(int, av_opt_get_int, (void *, const char *, int, int64_t *))        \
    X(const char *, av_get_pix_fmt_name, (int))
