// What our own tools and the Python binding may use of the library: the functions that these
// headers mark SA_PRIVATE. It is not installed, and not covered by the compatibility promise.
#pragma once

#include "acl/acl.h"
#include "aipp/config.h"
#include "aipp/dynamic.h"
#include "aipp/pipeline.h"
#include "base/buffer.h"
#include "base/dtype.h"
#include "base/error.h"
#include "base/file.h"
#include "base/log.h"
#include "base/resource.h"
#include "base/settings.h"
#include "base/text.h"
#include "dvpp/codec.h"
#include "dvpp/vpc.h"
#include "model/convert.h"
#include "model/engine.h"
#include "model/load.h"
#include "model/signature.h"
