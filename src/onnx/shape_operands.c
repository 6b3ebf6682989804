#include "onnx/shape_operands.h"

#define AT(position) (1U << (position))
#define FROM(position) (UINT32_MAX << (position))

static const struct {
    const char *op_type;
    uint32_t operands;
} operators[] = {
    {"NonZero", FROM(0)},
    {"NonMaxSuppression", FROM(0)},
    {"Unique", FROM(0)},
    {"Compress", FROM(1)},
    {"If", AT(0)},
    {"Range", FROM(0)},
    {"ConstantOfShape", AT(0)},
    {"Reshape", AT(1)},
    {"Slice", FROM(1)},
    {"DynamicSlice", FROM(1)},
    {"Expand", AT(1)},
    {"Tile", FROM(1)},
    {"Pad", AT(1) | AT(3)},
    {"TopK", AT(1)},
    {"Resize", FROM(1)},
    {"Upsample", AT(1)},
    {"Squeeze", AT(1)},
    {"Unsqueeze", AT(1)},
    {"Split", AT(1)},
    {"OneHot", AT(1)},
    {"AffineGrid", AT(1)},
    {"CenterCropPad", AT(1)},
    {"Col2Im", FROM(1)},
    {"MaxUnpool", AT(2)},
    {"DFT", FROM(1)},
    {"STFT", AT(1) | AT(3)},
    {"MelWeightMatrix", AT(0) | AT(1)},
    {"HannWindow", AT(0)},
    {"HammingWindow", AT(0)},
    {"BlackmanWindow", AT(0)},
    {"SplitToSequence", AT(1)},
    {"SequenceAt", AT(1)},
    {"SequenceInsert", AT(2)},
    {"SequenceErase", AT(1)},
    {"ImageDecoder", AT(0)},
    {"StringNormalizer", AT(0)},
    {"StringSplit", AT(0)},
    // The engine's own operators.
    {"BeamSearch", FROM(0)},
    {"WhisperBeamSearch", FROM(0)},
    {"GreedySearch", FROM(0)},
    {"Sampling", FROM(0)},
    {"Tokenizer", AT(0)},
    {"ExpandDims", AT(1)},
    {"CropAndResize", AT(3)},
    {"ConvTransposeWithDynamicPads", AT(2)},
    {"GroupQueryAttention", AT(6)},
    {"DynamicTimeWarping", AT(0)},
};

uint32_t sa_shape_operands(sa_bytes op_type)
{
    for (size_t i = 0; i < SA_COUNT(operators); i++)
        if (sa_bytes_are(op_type, operators[i].op_type))
            return operators[i].operands;
    return sa_bytes_start_with(op_type, "Reduce") ? AT(1) : 0;
}
