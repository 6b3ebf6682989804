#include "clip.h"

#include "console.h"

typedef struct clip {
    const char *path;
    sa_standard_id standard;
    cli_frame_sink *sink;
    void *context;
    size_t shown, total;
    bool ended;
    sa_buffer scratch;
} clip;

static aclError make_picture(clip *self, const sa_video_frame *frame, cli_input *out)
{
    static const acldvppCscMatrix matrices[] = {
        [SA_STANDARD_JPEG] = ACL_DVPP_CSC_MATRIX_BT601_WIDE,
        [SA_STANDARD_BT601] = ACL_DVPP_CSC_MATRIX_BT601_NARROW,
        [SA_STANDARD_BT709] = ACL_DVPP_CSC_MATRIX_BT709_NARROW,
        [SA_STANDARD_BT709_FULL] = ACL_DVPP_CSC_MATRIX_BT709_WIDE};
    sa_image rgb = {sa_layout_of(PIXEL_FORMAT_RGB_888),
                    NULL,
                    frame->width,
                    frame->height,
                    3 * frame->width,
                    frame->height};
    if (!(rgb.data = sa_malloc(sa_image_bytes(&rgb))))
        return CLI_NO_MEMORY();
    *out = (cli_input){self->path, CLI_PICTURE, rgb.data, sa_image_bytes(&rgb), .picture = rgb};
    return sa_video_frame_write(
        frame, &rgb, self->standard < SA_STANDARD_COUNT ? matrices[self->standard] : frame->matrix,
        &self->scratch);
}

static void take_outcome(void *context, const sa_decoded *outcome)
{
    clip *self = context;
    if (self->ended || (!outcome->frame && !outcome->failure))
        return;
    cli_progress("frame", self->shown, self->total);
    cli_input picture = {0};
    sa_capture capture;
    sa_capture_begin(&capture);
    const bool made = outcome->frame && make_picture(self, outcome->frame, &picture) == ACL_SUCCESS;
    sa_capture_end(&capture);
    if (!made)
        cli_input_free(&picture);
    self->ended = !self->sink(self->context, self->shown++, made ? &picture : NULL,
                              outcome->failure ? outcome->failure : capture.message);
}

static aclError find_codec(const uint8_t *data, size_t size, sa_codec *out_codec)
{
    const char *kind = sa_file_kind(data, size);
    if (kind)
        return CLI_FAIL("it must be a raw H.264 or H.265 stream, but it is %s", kind);
    *out_codec =
        sa_scan_packet(SA_H264, data, size).kind == SA_PACKET_OTHER_CODEC ? SA_H265 : SA_H264;
    if (sa_scan_packet(*out_codec, data, size).kind != SA_PACKET_PICTURE)
        return CLI_FAIL("its %zu bytes hold no frame of H.264 or H.265 with start codes; `ffmpeg "
                        "-i FILE -c copy OUT.h264` writes such a stream",
                        size);
    return ACL_SUCCESS;
}

static aclError decode(clip *self, const uint8_t *data, size_t size)
{
    sa_codec codec;
    sa_video_decoder *decoder = NULL;
    sa_capture capture;
    sa_capture_begin(&capture);
    aclError status = find_codec(data, size, &codec);
    if (status == ACL_SUCCESS)
        status = sa_video_decoder_open(codec, take_outcome, self, &decoder);
    if (status != ACL_SUCCESS)
        return cli_about(self->path, &capture, status);
    sa_capture_end(&capture);
    for (size_t at = 0; at < size; self->total++)
        at += sa_scan_packet(codec, data + at, size - at).size;
    for (size_t at = 0, length; at < size && !self->ended; at += length) {
        length = sa_scan_packet(codec, data + at, size - at).size;
        sa_video_decode(decoder, data + at, length);
    }
    sa_video_decoder_drain(decoder);
    sa_release(decoder);
    return ACL_SUCCESS;
}

aclError cli_clip_read(const char *path, sa_standard_id standard, cli_frame_sink *sink,
                       void *context)
{
    uint8_t *data;
    size_t size;
    SA_TRY(cli_read_file(path, CLI_MAX_INPUT_BYTES, &data, &size));
    clip self = {path, standard, sink, context};
    const aclError status = decode(&self, data, size);
    sa_buffer_free(&self.scratch);
    sa_free(data);
    return status;
}
