#pragma once

#include "ambit/query_spec.h"
#include "ambit/status.h"
#include "ambit/v1/query.pb.h"
#include "client/cpp/src/query/template_columns.h"

namespace ambit::internal {

// Checks and encodes the query's collision question, if it has one, and checks that the query's
// options go with it.
Status EncodeCollision(const QuerySpec& query, TemplateColumns& columns, v1::Query& out);

}  // namespace ambit::internal
