// libyuv at its best: scale while the picture is still NV12, then convert it strip by strip.
// It has no float output, so a loop that the compiler vectorises does the normalising.
#include <libyuv.h>
#include <stdlib.h>

#include "image.h"

typedef struct job {
    const image_work *work;
    uint8_t *scaled;   // The picture, as NV12 or ARGB.
    uint8_t *unpacked; // The source as ARGB, or a strip for each thread.
} job;

static void normalise(const image_work *work, int image, const uint8_t *argb, range rows)
{
    const uint32_t *restrict pixels = (const uint32_t *)argb;
    float *restrict red = output_row(work, image, 0, rows.begin);
    float *restrict green = output_row(work, image, 1, rows.begin);
    float *restrict blue = output_row(work, image, 2, rows.begin);
    const image_work own = *work; // A copy, which the stores cannot change.
    for (int64_t i = 0; i < (rows.end - rows.begin) * own.picture.width; i++) {
        red[i] = (float)((int)(pixels[i] >> 16 & 255) - own.mean[0]) * own.factor[0];
        green[i] = (float)((int)(pixels[i] >> 8 & 255) - own.mean[1]) * own.factor[1];
        blue[i] = (float)((int)(pixels[i] & 255) - own.mean[2]) * own.factor[2];
    }
}

static void convert_nv12(const job *self, int image, turn part)
{
    const image_work *work = self->work;
    const range band = band_of(work, part), rows = source_band(work, band);
    const int width = work->picture.width, height = (int)(band.end - band.begin);
    const int64_t top = work->crop.top + rows.begin;
    int stride = work->source_width;
    const uint8_t *corner = source_image(work, image) + work->crop.left;
    const uint8_t *luma = corner + top * stride;
    const uint8_t *chroma = corner + (work->source_height + top / 2) * stride;
    if (is_resized(work)) {
        uint8_t *small_luma = self->scaled + band.begin * width * 3 / 2;
        uint8_t *small_chroma = small_luma + height * width;
        NV12Scale(luma, stride, chroma, stride, work->crop.width, (int)(rows.end - rows.begin),
                  small_luma, width, small_chroma, width, width, height, kFilterBilinear);
        luma = small_luma;
        chroma = small_chroma;
        stride = width;
    }
    uint8_t *strip = self->unpacked + part.thread * STRIP_ROWS * width * 4;
    for (int y = 0; y < height; y += STRIP_ROWS) {
        const int count = height - y < STRIP_ROWS ? height - y : STRIP_ROWS;
        NV12ToARGB(luma + y * stride, stride, chroma + y / 2 * stride, stride, strip, width * 4,
                   width, count);
        normalise(work, image, strip, (range){band.begin + y, band.begin + y + count});
    }
}

// libyuv scales no 3-byte pixels.
static void convert_rgb(const job *self, int image, turn part)
{
    const image_work *work = self->work;
    const range band = band_of(work, part), rows = source_band(work, band);
    const int from = work->source_width, to = work->picture.width;
    const int height = (int)(rows.end - rows.begin);
    uint8_t *unpacked = self->unpacked + rows.begin * from * 4;
    uint8_t *scaled = self->scaled + band.begin * to * 4;
    RAWToARGB(source_image(work, image) + rows.begin * from * 3, from * 3, unpacked, from * 4, from,
              height);
    ARGBScale(unpacked, from * 4, from, height, scaled, to * 4, to, (int)(band.end - band.begin),
              kFilterBilinear);
    normalise(work, image, scaled, band);
}

static bool step(const void *context, turn part)
{
    const job *self = context;
    for (int image = 0; image < self->work->images; image++)
        (self->work->is_nv12 ? convert_nv12 : convert_rgb)(self, image, part);
    return true;
}

double time_libyuv(const image_work *work, batch run)
{
#if defined(__x86_64__) && !defined(__AVX512F__)
    MaskCpuFlags(~(kCpuHasAVX512BW | kCpuHasAVX512VL | kCpuHasAVX512VNNI | kCpuHasAVX512VBMI));
#endif
    const size_t rows = work->source_height + run.threads * STRIP_ROWS;
    const size_t bytes = (rows * work->source_width * 4 + 63) / 64 * 64;
    uint8_t *scratch = aligned_alloc(64, 2 * bytes);
    if (!scratch)
        return -1;
    const job self = {work, scratch, scratch + bytes};
    clear_borders(work);
    repeat(step, &self, (batch){0, 1, run.threads}); // Takes the scratch memory's page faults.
    const double seconds = repeat(step, &self, run);
    free(scratch);
    return seconds;
}

#define TEXT(x) #x
#define TEXT_OF(x) TEXT(x)

const char *peer_version(void)
{
    return TEXT_OF(LIBYUV_VERSION);
}
