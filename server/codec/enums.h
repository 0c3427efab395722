#pragma once

#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "core/base/checks.h"

namespace ambit::server {

// `meanings` lists what the wire's values mean, from 0 up. A newer client may send others.
template <typename Enum>
absl::Status DecodeEnum(std::string_view field, int value, std::initializer_list<Enum> meanings,
                        Enum& out) {
  if (value < 0 || static_cast<size_t>(value) >= meanings.size()) {
    return core::FieldError(field, std::to_string(value) + " is not a known value");
  }
  out = meanings.begin()[value];
  return absl::OkStatus();
}

}  // namespace ambit::server
