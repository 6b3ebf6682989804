// What the fuzz targets share.
#pragma once

#include <assert.h>

#include "aipp/pipeline.h"
#include "base/error.h"
#include "compiler/convert.h"

// Each target defines this. It returns whether the parser accepted the input, and asserts
// whatever must hold either way.
bool fuzz(sa_bytes input);

// Calls `fuzz`. An input that is refused must leave a message, which is safe to show.
bool fuzz_checked(sa_bytes input);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

// Takes a little-endian number off the end, so that an input still starts as its format does.
// Missing bytes count as zero.
uint32_t take_number(sa_bytes *input, size_t bytes);
// A copy in an allocation of exactly that size, for `free`.
uint8_t *exact_copy(sa_bytes bytes);
void assert_printable(const char *text, bool lines);

aclDataType pixel_type(uint32_t choice);
// Runs checked settings between buffers of exactly the stated sizes, unless they are large.
void run_aipp(const sa_aipp_settings *settings, sa_aipp_tensor tensor);

// Loads a .om file as a program does, asks about all its parts, and runs it unless it is large.
bool use_model(sa_bytes image);
// Converts a model that seems to lie in the folder FILES. The result must load, and is used.
bool convert_model(sa_bytes onnx, const sa_convert_options *options);
