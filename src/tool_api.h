// All that the commands and the Python binding may use of the library, besides its public headers:
// the functions that these headers mark SA_TOOL_API. It is not installed, and not covered by the
// compatibility promise. tests/promises/tool_api.txt lists the functions, so that none slips in.
#pragma once

#include "acl/acl.h"

// Messages, memory and settings
#include "base/entry.h"
#include "base/error.h"
#include "base/resource.h"
#include "base/settings.h"
#include "check/process.h"
#include "check/report.h"
#include "check/stack.h"

// Files
#include "base/utilities.h"
#include "image/file.h"
#include "tensor/dtype.h"
#include "tensor/half.h"
#include "tensor/npy.h"
#include "video/avcodec.h"
#include "video/decoder.h"

// AIPP
#include "aipp/dynamic.h"
#include "aipp/fields.h"
#include "aipp/options.h"
#include "aipp/review.h"
#include "model/dump.h"

// Models and operators
#include "compiler/convert.h"
#include "engine/engine.h"
#include "model/desc.h"
#include "model/load.h"
#include "nn/immediate.h"
#include "om/review.h"
#include "precision/error_sum.h"
#include "precision/half.h"
#include "precision/keep_list.h"
#include "precision/nodes.h"

// The runtime, for bindings
#include "runtime/host_access.h"
#include "runtime/memory/table.h"
#include "runtime/queue/callback_hooks.h"
