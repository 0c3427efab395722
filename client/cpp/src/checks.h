// The SDK's errors. The checks themselves are those of core/schema/checks.h.
#pragma once

#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "ambit/status.h"

// Returns from the enclosing function if `expression` gives a status that is not OK.
#define AMBIT_TRY(expression)                                                                 \
  do {                                                                                        \
    if (::ambit::Status ambit_status = (expression); !ambit_status.ok()) return ambit_status; \
  } while (false)

namespace ambit::internal {

inline Status FromCore(const absl::Status& status) {
  if (status.ok()) return {};
  return {static_cast<Code>(status.code()), std::string(status.message())};
}

inline Status Invalid(std::string_view field, std::string_view cause) {
  return {Code::kInvalidArgument, std::string(field).append(": ").append(cause)};
}

}  // namespace ambit::internal
