// An ordinary Ascend application, which knows nothing of softacl: it decodes a JPEG, resizes it
// with VPC, and classifies it with a model that has static AIPP. It runs in both run modes.
#include <algorithm>
#include <cstdio>
#include <fstream>
#include <iterator>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "acl/acl.h"
#include "acl/ops/acl_dvpp.h"

#define CHECK(call) Check(call, #call)

namespace
{

const uint32_t kResizedSide = 256; // The source size in aipp.cfg, and a legal stride.

void Check(aclError status, const char *call)
{
    if (status != ACL_SUCCESS)
        throw std::runtime_error(std::string(call) + " failed with " + std::to_string(status));
}

template <typename T, typename Destroy> std::shared_ptr<T> Own(T *object, Destroy destroy)
{
    if (object == nullptr)
        throw std::runtime_error("an AscendCL object could not be created");
    return std::shared_ptr<T>(object, destroy);
}

std::ifstream Open(const char *path)
{
    std::ifstream file(path, std::ios::binary);
    if (!file)
        throw std::runtime_error(std::string("cannot read ") + path);
    return file;
}

std::shared_ptr<void> DvppMemory(size_t size)
{
    void *memory = nullptr;
    CHECK(acldvppMalloc(&memory, size));
    return Own(memory, acldvppFree);
}

struct Picture {
    explicit Picture(uint32_t bytes)
        : size(bytes), data(DvppMemory(bytes)),
          desc(Own(acldvppCreatePicDesc(), acldvppDestroyPicDesc))
    {
        CHECK(acldvppSetPicDescData(desc.get(), data.get()));
        CHECK(acldvppSetPicDescSize(desc.get(), size));
        CHECK(acldvppSetPicDescFormat(desc.get(), PIXEL_FORMAT_YUV_SEMIPLANAR_420));
    }

    uint32_t size;
    std::shared_ptr<void> data;
    std::shared_ptr<acldvppPicDesc> desc;
};

struct Dataset {
    Dataset(void *data, size_t size)
        : buffer(Own(aclCreateDataBuffer(data, size), aclDestroyDataBuffer)),
          set(Own(aclmdlCreateDataset(), aclmdlDestroyDataset))
    {
        CHECK(aclmdlAddDatasetBuffer(set.get(), buffer.get()));
    }

    std::shared_ptr<aclDataBuffer> buffer;
    std::shared_ptr<aclmdlDataset> set;
};

class Classifier
{
  public:
    explicit Classifier(const char *modelPath)
        : channel_(Own(acldvppCreateChannelDesc(), acldvppDestroyChannelDesc))
    {
        CHECK(aclrtGetRunMode(&runMode_));
        CHECK(aclrtCreateStream(&stream_));
        CHECK(acldvppCreateChannel(channel_.get()));
        CHECK(aclmdlLoadFromFile(modelPath, &model_));
    }

    Classifier(const Classifier &) = delete;
    Classifier &operator=(const Classifier &) = delete;

    ~Classifier()
    {
        aclmdlUnload(model_);
        acldvppDestroyChannel(channel_.get());
        aclrtDestroyStream(stream_);
    }

    std::vector<float> Score(const std::vector<char> &jpeg) const
    {
        return Infer(Resize(Decode(jpeg)));
    }

    const char *RunMode() const
    {
        return runMode_ == ACL_HOST ? "host" : "device";
    }

  private:
    // On a board, the program shares the device's memory and needs no transfer.
    void Copy(void *to, const void *from, size_t size, aclrtMemcpyKind kind) const
    {
        if (runMode_ == ACL_HOST)
            CHECK(aclrtMemcpy(to, size, from, size, kind));
        else
            std::copy_n(static_cast<const char *>(from), size, static_cast<char *>(to));
    }

    // The decoder writes the picture's size and strides into its description.
    Picture Decode(const std::vector<char> &jpeg) const
    {
        const uint32_t length = static_cast<uint32_t>(jpeg.size());
        uint32_t size = 0;
        CHECK(
            acldvppJpegPredictDecSize(jpeg.data(), length, PIXEL_FORMAT_YUV_SEMIPLANAR_420, &size));
        auto file = DvppMemory(length);
        Copy(file.get(), jpeg.data(), length, ACL_MEMCPY_HOST_TO_DEVICE);
        Picture decoded(size);
        CHECK(acldvppJpegDecodeAsync(channel_.get(), file.get(), length, decoded.desc.get(),
                                     stream_));
        CHECK(aclrtSynchronizeStream(stream_));
        return decoded;
    }

    Picture Resize(const Picture &input) const
    {
        Picture output(kResizedSide * kResizedSide * 3 / 2);
        CHECK(acldvppSetPicDescWidth(output.desc.get(), kResizedSide));
        CHECK(acldvppSetPicDescHeight(output.desc.get(), kResizedSide));
        CHECK(acldvppSetPicDescWidthStride(output.desc.get(), kResizedSide));
        CHECK(acldvppSetPicDescHeightStride(output.desc.get(), kResizedSide));
        auto config = Own(acldvppCreateResizeConfig(), acldvppDestroyResizeConfig);
        CHECK(acldvppVpcResizeAsync(channel_.get(), input.desc.get(), output.desc.get(),
                                    config.get(), stream_));
        CHECK(aclrtSynchronizeStream(stream_));
        return output;
    }

    std::vector<float> Infer(const Picture &picture) const
    {
        auto desc = Own(aclmdlCreateDesc(), aclmdlDestroyDesc);
        CHECK(aclmdlGetDesc(desc.get(), model_));
        const size_t size = aclmdlGetOutputSizeByIndex(desc.get(), 0);
        void *memory = nullptr;
        CHECK(aclrtMalloc(&memory, size, ACL_MEM_MALLOC_HUGE_FIRST));
        auto result = Own(memory, aclrtFree);

        Dataset input(picture.data.get(), picture.size), output(result.get(), size);
        CHECK(aclmdlExecute(model_, input.set.get(), output.set.get()));
        std::vector<float> scores(size / sizeof(float));
        Copy(scores.data(), result.get(), size, ACL_MEMCPY_DEVICE_TO_HOST);
        return scores;
    }

    std::shared_ptr<acldvppChannelDesc> channel_;
    aclrtRunMode runMode_ = ACL_HOST;
    aclrtStream stream_ = nullptr;
    uint32_t model_ = 0;
};

void Classify(const char *modelPath, const char *labelsPath, const char *jpegPath)
{
    std::ifstream labelsFile = Open(labelsPath), jpegFile = Open(jpegPath);
    std::vector<std::string> labels;
    for (std::string line; std::getline(labelsFile, line);)
        labels.push_back(line);
    const std::vector<char> jpeg(std::istreambuf_iterator<char>(jpegFile), {});

    const Classifier classifier(modelPath);
    const std::vector<float> scores = classifier.Score(jpeg);
    const auto best = std::max_element(scores.begin(), scores.end());
    std::printf("  %6.2f%%  %s  (%s run mode)\n", 100 * *best,
                labels.at(best - scores.begin()).c_str(), classifier.RunMode());
}

} // namespace

int main(int argc, char **argv)
{
    if (argc != 4) {
        std::fprintf(stderr, "usage: %s MODEL.om LABELS.txt PICTURE.jpg\n", argv[0]);
        return 1;
    }
    try {
        CHECK(aclInit(nullptr));
        CHECK(aclrtSetDevice(0));
        Classify(argv[1], argv[2], argv[3]);
        CHECK(aclrtResetDevice(0));
        CHECK(aclFinalize());
    } catch (const std::exception &error) {
        std::fprintf(stderr, "%s\n", error.what());
        return 1;
    }
    return 0;
}
