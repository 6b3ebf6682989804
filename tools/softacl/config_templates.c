#include "config_templates.h"

#include "tool_api.h"

// clang-format off
const cli_language cli_c = {
    .head =
    "// Written by `softacl config`. Include this file, and link ascendcl, acl_dvpp and m.\n"
    "#include <math.h>\n"
    "\n"
    "#include \"acl/acl.h\"\n"
    "#include \"acl/ops/acl_dvpp.h\"\n"
    "\n"
    "// Skips the call after a failure.\n"
    "#define AIPP_STEP(call) (status = status != ACL_SUCCESS ? status : (call))\n"
    "\n",
    .vpc_start =
    "// A point (x, y) of the model's input is (x * scale_x + offset_x, y * scale_y + offset_y) in the\n"
    "// frame.\n"
    "typedef struct frame_mapping {\n"
    "    double scale_x, scale_y, offset_x, offset_y;\n"
    "} frame_mapping;\n"
    "\n"
    "// Fits a frame of any size to the model, and waits for that. `frames` holds one picture, and\n"
    "// `fitted` is FRAME_BYTES from acldvppMalloc. It needs a 310P or a later chip.\n"
    "static inline aclError fit_frame(acldvppChannelDesc *channel, acldvppBatchPicDesc *frames,\n"
    "                                 void *fitted, aclrtStream stream, frame_mapping *mapping)\n"
    "{\n"
    "    const uint32_t width = acldvppGetPicDescWidth(acldvppGetPicDesc(frames, 0));\n"
    "    const uint32_t height = acldvppGetPicDescHeight(acldvppGetPicDesc(frames, 0));\n"
    "    if (width == 0 || height == 0)\n"
    "        return ACL_ERROR_INVALID_PARAM;\n"
    "    uint32_t kept_w = width, kept_h = height, scaled_w = MODEL_WIDTH, scaled_h = MODEL_HEIGHT;\n",
    .fits = {
    [SA_FIT_COVER] =
    "    const double scale = fmin((double)width / MODEL_WIDTH, (double)height / MODEL_HEIGHT);\n"
    "    kept_w = (uint32_t)fmax(round(MODEL_WIDTH * scale), 1);\n"
    "    kept_h = (uint32_t)fmax(round(MODEL_HEIGHT * scale), 1);\n",
    [SA_FIT_CROP] =
    "    kept_w = scaled_w = width < scaled_w ? width : scaled_w;\n"
    "    kept_h = scaled_h = height < scaled_h ? height : scaled_h;\n",
    [SA_FIT_LETTERBOX] =
    "    const double scale = fmin((double)MODEL_WIDTH / width, (double)MODEL_HEIGHT / height);\n"
    "    scaled_w = (uint32_t)fmax(round(width * scale), 1);\n"
    "    scaled_h = (uint32_t)fmax(round(height * scale), 1);\n",
    [SA_FIT_STRETCH] = "",
    },
    .vpc_end =
    "    const uint32_t x = (width - kept_w) / 2, left = (MODEL_WIDTH - scaled_w) / 2;\n"
    "    const uint32_t y = (height - kept_h) / 2, top = (MODEL_HEIGHT - scaled_h) / 2;\n"
    "    mapping->scale_x = (double)kept_w / scaled_w;\n"
    "    mapping->scale_y = (double)kept_h / scaled_h;\n"
    "    mapping->offset_x = x - left * mapping->scale_x;\n"
    "    mapping->offset_y = y - top * mapping->scale_y;\n"
    "\n"
    "    acldvppBatchPicDesc *outputs = acldvppCreateBatchPicDesc(1);\n"
    "    acldvppPicDesc *output = acldvppGetPicDesc(outputs, 0);\n"
    "    acldvppRoiConfig *area = acldvppCreateRoiConfig(x, x + kept_w - 1, y, y + kept_h - 1);\n"
    "    acldvppBorderConfig *border = acldvppCreateBorderConfig();\n"
    "    acldvppResizeConfig *resize = acldvppCreateResizeConfig();\n"
    "    uint32_t one = 1, matrix = VPC_MATRIX;\n"
    "    const double colour[] = {BORDER_RED, BORDER_GREEN, BORDER_BLUE};\n"
    "    aclError status = acldvppSetChannelDescParam(channel, ACL_DVPP_CSC_MATRIX_UINT32, 4, &matrix);\n"
    "    AIPP_STEP(acldvppSetPicDescData(output, fitted));\n"
    "    AIPP_STEP(acldvppSetPicDescSize(output, FRAME_BYTES));\n"
    "    AIPP_STEP(acldvppSetPicDescFormat(output, (acldvppPixelFormat)VPC_FORMAT));\n"
    "    AIPP_STEP(acldvppSetPicDescWidth(output, MODEL_WIDTH));\n"
    "    AIPP_STEP(acldvppSetPicDescHeight(output, MODEL_HEIGHT));\n"
    "    AIPP_STEP(acldvppSetPicDescWidthStride(output, FRAME_ROW_BYTES));\n"
    "    AIPP_STEP(acldvppSetPicDescHeightStride(output, FRAME_BYTES / FRAME_ROW_BYTES));\n"
    "    AIPP_STEP(acldvppSetBorderConfigTop(border, top));\n"
    "    AIPP_STEP(acldvppSetBorderConfigBottom(border, MODEL_HEIGHT - scaled_h - top));\n"
    "    AIPP_STEP(acldvppSetBorderConfigLeft(border, left));\n"
    "    AIPP_STEP(acldvppSetBorderConfigRight(border, MODEL_WIDTH - scaled_w - left));\n"
    "    for (uint32_t i = 0; i < 3; i++)\n"
    "        AIPP_STEP(acldvppSetBorderConfigValue(border, i, colour[i]));\n"
    "    AIPP_STEP(acldvppSetResizeConfigInterpolation(resize, 1)); // Bilinear.\n"
    "    AIPP_STEP(acldvppVpcBatchCropResizeMakeBorderAsync(channel, frames, &one, 1, outputs, &area,\n"
    "                                                       &border, resize, stream));\n"
    "    AIPP_STEP(aclrtSynchronizeStream(stream));\n"
    "    acldvppDestroyResizeConfig(resize);\n"
    "    acldvppDestroyBorderConfig(border);\n"
    "    acldvppDestroyRoiConfig(area);\n"
    "    acldvppDestroyBatchPicDesc(outputs);\n"
    "    return status;\n"
    "}\n"
    "\n",
    .setter_start =
    "// Call this before each run. `inputs` has a buffer for each input, and `batch` is the largest.\n"
    "static inline aclError set_aipp(uint32_t model, aclmdlDataset *inputs, uint64_t batch)\n"
    "{\n"
    "    aclError status = ACL_SUCCESS;\n"
    "    aclmdlAIPP *aipp = aclmdlCreateAIPP(batch);\n",
    .loop =
    "    for (uint64_t i = 0; i < batch; i++) {\n",
    .setter_end =
    "    }\n"
    "    AIPP_STEP(aclmdlSetAIPPByInputIndex(model, inputs, IMAGE_INPUT, aipp));\n"
    "    aclmdlDestroyAIPP(aipp);\n"
    "    return status;\n"
    "}\n",
};

const cli_language cli_python = {
    .head =
    "\"\"\"Written by `softacl config`.\"\"\"\n"
    "\n"
    "import acl\n"
    "\n"
    "\n"
    "def check(status):\n"
    "    if status != 0:\n"
    "        raise RuntimeError(f\"{status}: {acl.get_recent_err_msg()}\")\n"
    "\n"
    "\n",
    .vpc_start =
    "def fit_frame(channel, frames, fitted, stream):\n"
    "    \"\"\"Fits a frame of any size to the model, and waits for that. It needs a 310P or a later chip.\n"
    "\n"
    "    `frames` is a batch of one picture, and `fitted` is FRAME_BYTES from dvpp_malloc. Returns\n"
    "    (scale_x, scale_y, offset_x, offset_y), which take a point of the model's input to the frame.\n"
    "    \"\"\"\n"
    "    media = acl.media\n"
    "    width = media.dvpp_get_pic_desc_width(media.dvpp_get_pic_desc(frames, 0))\n"
    "    height = media.dvpp_get_pic_desc_height(media.dvpp_get_pic_desc(frames, 0))\n"
    "    kept_w, kept_h, scaled_w, scaled_h = width, height, MODEL_WIDTH, MODEL_HEIGHT\n",
    .fits = {
    [SA_FIT_COVER] =
    "    scale = min(width / MODEL_WIDTH, height / MODEL_HEIGHT)\n"
    "    kept_w, kept_h = (max(int(n * scale + 0.5), 1) for n in (MODEL_WIDTH, MODEL_HEIGHT))\n",
    [SA_FIT_CROP] =
    "    kept_w = scaled_w = min(width, MODEL_WIDTH)\n"
    "    kept_h = scaled_h = min(height, MODEL_HEIGHT)\n",
    [SA_FIT_LETTERBOX] =
    "    scale = min(MODEL_WIDTH / width, MODEL_HEIGHT / height)\n"
    "    scaled_w, scaled_h = (max(int(n * scale + 0.5), 1) for n in (width, height))\n",
    [SA_FIT_STRETCH] = "",
    },
    .vpc_end =
    "    x, left = (width - kept_w) // 2, (MODEL_WIDTH - scaled_w) // 2\n"
    "    y, top = (height - kept_h) // 2, (MODEL_HEIGHT - scaled_h) // 2\n"
    "\n"
    "    outputs = media.dvpp_create_batch_pic_desc(1)\n"
    "    output = media.dvpp_get_pic_desc(outputs, 0)\n"
    "    area = media.dvpp_create_roi_config(x, x + kept_w - 1, y, y + kept_h - 1)\n"
    "    border, resize = media.dvpp_create_border_config(), media.dvpp_create_resize_config()\n"
    "    try:\n"
    "        check(media.dvpp_set_channel_desc_param(channel, 0, VPC_MATRIX))\n"
    "        check(media.dvpp_set_pic_desc_data(output, fitted))\n"
    "        check(media.dvpp_set_pic_desc_size(output, FRAME_BYTES))\n"
    "        check(media.dvpp_set_pic_desc_format(output, VPC_FORMAT))\n"
    "        check(media.dvpp_set_pic_desc_width(output, MODEL_WIDTH))\n"
    "        check(media.dvpp_set_pic_desc_height(output, MODEL_HEIGHT))\n"
    "        check(media.dvpp_set_pic_desc_width_stride(output, FRAME_ROW_BYTES))\n"
    "        check(media.dvpp_set_pic_desc_height_stride(output, FRAME_BYTES // FRAME_ROW_BYTES))\n"
    "        check(media.dvpp_set_border_config_top(border, top))\n"
    "        check(media.dvpp_set_border_config_bottom(border, MODEL_HEIGHT - scaled_h - top))\n"
    "        check(media.dvpp_set_border_config_left(border, left))\n"
    "        check(media.dvpp_set_border_config_right(border, MODEL_WIDTH - scaled_w - left))\n"
    "        for i, value in enumerate((BORDER_RED, BORDER_GREEN, BORDER_BLUE)):\n"
    "            check(media.dvpp_set_border_config_value(border, i, value))\n"
    "        check(media.dvpp_set_resize_config_interpolation(resize, 1))  # Bilinear.\n"
    "        _, status = media.dvpp_vpc_batch_crop_resize_make_border_async(\n"
    "            channel, frames, [1], outputs, [area], [border], resize, stream\n"
    "        )\n"
    "        check(status)\n"
    "        check(acl.rt.synchronize_stream(stream))\n"
    "    finally:\n"
    "        media.dvpp_destroy_resize_config(resize)\n"
    "        media.dvpp_destroy_border_config(border)\n"
    "        media.dvpp_destroy_roi_config(area)\n"
    "        media.dvpp_destroy_batch_pic_desc(outputs)\n"
    "    scale_x, scale_y = kept_w / scaled_w, kept_h / scaled_h\n"
    "    return scale_x, scale_y, x - left * scale_x, y - top * scale_y\n"
    "\n"
    "\n",
    .setter_start =
    "def set_aipp(model, inputs, batch=1):\n"
    "    \"\"\"Call this before each run. `inputs` has a buffer for each input; `batch` is the largest.\"\"\"\n"
    "    aipp = acl.mdl.create_aipp(batch)\n"
    "    try:\n",
    .loop =
    "        for i in range(batch):\n",
    .setter_end =
    "        check(acl.mdl.set_aipp_by_input_index(model, inputs, IMAGE_INPUT, aipp))\n"
    "    finally:\n"
    "        acl.mdl.destroy_aipp(aipp)\n",
};
// clang-format on
