// What the examples that run an ImageNet classifier behind dynamic AIPP share.
#pragma once

#include <string.h>

#include "example.h"

enum { MODEL_SIDE = 224 };

typedef struct classifier {
    uint32_t model;
    size_t settings_index, settings_size, class_count;
    void *settings, *scores;
    const char *labels; // A file with one on each line.
} classifier;

static inline classifier load_classifier(const char *model, const char *labels)
{
    classifier self = {.labels = labels};
    CHECK(aclmdlLoadFromFile(model, &self.model));
    aclmdlDesc *desc = aclmdlCreateDesc();
    CHECK(aclmdlGetDesc(desc, self.model));
    // A model with dynamic AIPP has a second input, which holds the settings.
    CHECK(aclmdlGetInputIndexByName(desc, ACL_DYNAMIC_AIPP_NAME, &self.settings_index));
    self.settings_size = aclmdlGetInputSizeByIndex(desc, self.settings_index);
    self.settings = device_memory(self.settings_size);
    self.class_count = aclmdlGetOutputSizeByIndex(desc, 0) / sizeof(float);
    self.scores = device_memory(self.class_count * sizeof(float));
    CHECK(aclmdlDestroyDesc(desc));
    return self;
}

static inline void unload_classifier(const classifier *self)
{
    CHECK(aclrtFree(self->settings));
    CHECK(aclrtFree(self->scores));
    CHECK(aclmdlUnload(self->model));
}

// For NV12 frames. The caller adds the conversion to RGB.
static inline aclmdlAIPP *imagenet_settings(int32_t width, int32_t height)
{
    aclmdlAIPP *aipp = aclmdlCreateAIPP(1);
    CHECK(aclmdlSetAIPPInputFormat(aipp, ACL_YUV420SP_U8));
    CHECK(aclmdlSetAIPPSrcImageSize(aipp, width, height));
    CHECK(aclmdlSetAIPPDtcPixelMin(aipp, 123.675F, 116.28F, 103.53F, 0, 0));
    CHECK(aclmdlSetAIPPPixelVarReci(aipp, 1 / 58.395F, 1 / 57.12F, 1 / 57.375F, 1, 0));
    return aipp;
}

static inline void classify(const classifier *self, void *frame, size_t size,
                            const aclmdlAIPP *aipp)
{
    aclDataBuffer *buffers[] = {
        aclCreateDataBuffer(frame, size), aclCreateDataBuffer(self->settings, self->settings_size),
        aclCreateDataBuffer(self->scores, self->class_count * sizeof(float))};
    aclmdlDataset *inputs = aclmdlCreateDataset(), *outputs = aclmdlCreateDataset();
    for (size_t i = 0; i < 3; i++)
        CHECK(aclmdlAddDatasetBuffer(i < 2 ? inputs : outputs, buffers[i]));
    CHECK(aclmdlSetInputAIPP(self->model, inputs, self->settings_index, aipp));
    CHECK(aclmdlExecute(self->model, inputs, outputs));
    CHECK(aclmdlDestroyDataset(inputs));
    CHECK(aclmdlDestroyDataset(outputs));
    for (size_t i = 0; i < 3; i++)
        CHECK(aclDestroyDataBuffer(buffers[i]));
}

static inline void print_best(const classifier *self, size_t how_many)
{
    float *scores = copy_to_host(self->scores, self->class_count * sizeof(float));
    FILE *labels = open_file(self->labels, "rb");
    for (size_t rank = 0; rank < how_many && rank < self->class_count; rank++) {
        size_t best = 0;
        for (size_t i = 1; i < self->class_count; i++)
            best = scores[i] > scores[best] ? i : best;
        char label[256];
        rewind(labels);
        for (size_t line = 0; line <= best; line++)
            REQUIRE(fgets(label, sizeof label, labels) != NULL);
        printf("  %6.2f%%  %.*s\n", 100 * scores[best], (int)strcspn(label, "\r\n"), label);
        scores[best] = -1;
    }
    fclose(labels);
    CHECK(aclrtFreeHost(scores));
}
