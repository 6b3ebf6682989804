// OpenCV at its best: resize Y and UV, cvtColorTwoPlane, split, and convertTo into the output.
// This is C++ because the Python binding has no convertTo, and strips would cost too many calls.
#include <algorithm>
#include <opencv2/imgproc.hpp>
#include <vector>

extern "C" {
#include "image.h"
}

namespace
{

// One thread's intermediate images, which keep their memory from call to call.
struct Scratch {
    cv::Mat luma, chroma, rgb, planes[3];
};

struct Job {
    const image_work *work;
    int strip_rows;
    Scratch *scratch;
};

cv::Mat source_plane(const image_work &work, int image, int first_row, int type, cv::Rect area)
{
    const size_t stride = static_cast<size_t>(work.source_width) * (work.is_nv12 ? 1 : 3);
    auto *data = const_cast<uint8_t *>(source_image(&work, image)) + (first_row + area.y) * stride;
    return {area.size(), type, data + area.x * CV_ELEM_SIZE(type), stride};
}

cv::Mat resized(const cv::Mat &source, cv::Size size, cv::Mat &storage)
{
    if (source.size() == size)
        return source;
    cv::resize(source, storage, size);
    return storage;
}

void normalise(const image_work &work, int image, int top, const cv::Mat &rgb, Scratch &scratch)
{
    cv::split(rgb, scratch.planes);
    for (int channel = 0; channel < 3; channel++) {
        cv::Mat output(rgb.size(), CV_32F, output_row(&work, image, channel, top));
        const double factor = work.factor[channel];
        scratch.planes[channel].convertTo(output, CV_32F, factor, -work.mean[channel] * factor);
    }
}

void convert(const Job &job, int image, turn part)
{
    const image_work &work = *job.work;
    Scratch &scratch = job.scratch[part.thread];
    const range band = band_of(&work, part), rows = source_band(&work, band);
    const cv::Rect area(work.crop.left, work.crop.top + rows.begin, work.crop.width,
                        rows.end - rows.begin);
    const cv::Size size(work.picture.width, band.end - band.begin);
    if (!work.is_nv12) {
        const cv::Mat rgb = resized(source_plane(work, image, 0, CV_8UC3, area), size, scratch.rgb);
        return normalise(work, image, band.begin, rgb, scratch);
    }
    const cv::Rect half(area.tl() / 2, area.size() / 2);
    const cv::Mat luma = resized(source_plane(work, image, 0, CV_8UC1, area), size, scratch.luma);
    const cv::Mat chroma = resized(source_plane(work, image, work.source_height, CV_8UC2, half),
                                   size / 2, scratch.chroma);
    for (int y = 0; y < size.height; y += job.strip_rows) {
        const int end = std::min(y + job.strip_rows, size.height);
        cv::cvtColorTwoPlane(luma.rowRange(y, end), chroma.rowRange(y / 2, end / 2), scratch.rgb,
                             cv::COLOR_YUV2RGB_NV12);
        normalise(work, image, band.begin + y, scratch.rgb, scratch);
    }
}

bool step(const void *context, turn part)
{
    const Job &job = *static_cast<const Job *>(context);
    for (int image = 0; image < job.work->images; image++)
        convert(job, image, part);
    return true;
}

double time_job(const image_work *work, batch run, int strip_rows)
{
    std::vector<Scratch> scratch(run.threads);
    const Job job = {work, strip_rows, scratch.data()};
    clear_borders(work);
    repeat(step, &job, {0, 1, run.threads}); // Allocates the intermediate images.
    return repeat(step, &job, run);
}

} // namespace

// Whole images, on OpenCV's own threads.
double time_opencv(const image_work *work, batch run)
{
    cv::setNumThreads(run.threads);
    return time_job(work, {run.first_call, run.calls, 1}, work->picture.height);
}

// A band of the picture for each of our threads, in strips.
double time_opencv_in_bands(const image_work *work, batch run)
{
    cv::setNumThreads(1);
    return time_job(work, run, STRIP_ROWS);
}

const char *peer_version()
{
    return CV_VERSION;
}
