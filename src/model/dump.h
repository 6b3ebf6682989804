// SOFTACL_DUMP: saves what AIPP hands a model.
#pragma once

#include "aipp/pipeline.h"

// The runs of each loaded model that are saved, and the images of a batch that get a picture.
enum { SA_DUMP_RUNS = 4, SA_DUMP_IMAGES = 8 };

struct sa_run;

// Does nothing unless the variable is set. A failure gives a warning, once, and no more.
void sa_dump_aipp(struct sa_run *run, size_t input, const sa_aipp_settings *settings,
                  const sa_aipp_tensor *tensor);

// Each writes a file whole or not at all, and leaves a message if it fails.
SA_TOOL_API aclError sa_dump_tensor(const char *path, const sa_aipp_settings *settings,
                                    const sa_aipp_tensor *tensor);
SA_TOOL_API aclError sa_dump_picture(const char *path, const sa_aipp_settings *settings,
                                     const sa_aipp_tensor *tensor, size_t image);
