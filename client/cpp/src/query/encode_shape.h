#pragma once

#include "ambit/status.h"
#include "ambit/v1/region.pb.h"
#include "client/cpp/src/query/region_part.h"
#include "client/cpp/src/query/template_columns.h"

namespace ambit::internal {

// Checks and encodes a shape. An error starts with a field of `out`, such as "sphere.radius".
Status EncodeShape(const ShapePart& shape, TemplateColumns& columns, v1::Region& out);

}  // namespace ambit::internal
