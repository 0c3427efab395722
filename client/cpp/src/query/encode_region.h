#pragma once

#include "ambit/region.h"
#include "ambit/status.h"
#include "ambit/v1/region.pb.h"
#include "client/cpp/src/query/template_columns.h"

namespace ambit::internal {

// Checks and encodes a region. An error continues the path of the field that holds the region:
// ".all_of[1].sphere.radius: ..." or ": ...".
Status EncodeRegion(const Region& region, TemplateColumns& columns, v1::Region& out);

}  // namespace ambit::internal
