// The flat geometry that pictures are drawn with.
#pragma once

#include "core/picture/outline.h"
#include "core/picture/plane.h"

namespace ambit::cli {

using core::Disc;
using core::Extent;
using core::Flatten;
using core::Outline;
using core::RotationOf;
using core::Viewpoint;
using core::Xy;

}  // namespace ambit::cli
