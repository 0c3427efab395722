#pragma once

#include <cstddef>
#include <string>

#include "ambit/query.h"
#include "ambit/status.h"
#include "client/cpp/src/access.h"

namespace ambit::internal {

class Access::QueryEncoder {
 public:
  // Checks a query, appends it to `bytes` as a TickRequest that holds nothing else, and returns the
  // number of questions. Appends nothing on an error.
  static Result<size_t> Append(const Query& query, size_t dimensions, std::string& bytes);
};

}  // namespace ambit::internal
