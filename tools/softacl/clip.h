// Raw H.264 and H.265 files, as a run of RGB pictures.
#pragma once

#include "files.h"

// Gets each frame in display order. `picture` is NULL for one that has failed, for the reason
// `failure`; otherwise the function takes over its data. Returning false ends the reading.
typedef bool cli_frame_sink(void *context, size_t number, cli_input *picture, const char *failure);

// The codec is told by the content. The colours are those that the stream states, unless `standard`
// is below SA_STANDARD_COUNT. It shows its progress.
aclError cli_clip_read(const char *path, sa_standard_id standard, cli_frame_sink *sink,
                       void *context);
