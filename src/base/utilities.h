// General utilities that hold no state of the library. The commands link copies of their own.
#pragma once

#include "base/arith.h"
#include "base/buffer.h"
#include "base/clock.h"
#include "base/encoding.h"
#include "base/file.h"
#include "base/file_kind.h"
#include "base/fpenv.h"
#include "base/output_file.h"
#include "base/text.h"
