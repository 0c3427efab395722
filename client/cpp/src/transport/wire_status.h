#pragma once

#include <charconv>
#include <cstddef>
#include <optional>
#include <string_view>

#include "ambit/status.h"
#include "proto/wire/messages.h"

namespace ambit::internal {

// OK for an error that was not sent.
inline Status ToStatus(const wire::Error& error) {
  if (error.code == 0 && error.message.empty()) return {};
  const bool known = error.code > 0 && error.code <= static_cast<int>(Code::kUnauthenticated);
  return {known ? static_cast<Code>(error.code) : Code::kUnknown, error.message};
}

// Which of a list a refusal names: 3, for the field "watches[" and "watches[3].keys: ...".
inline std::optional<size_t> BlamedIndex(std::string_view refusal, std::string_view field) {
  if (!refusal.starts_with(field)) return std::nullopt;
  size_t index = 0;
  std::from_chars(refusal.data() + field.size(), refusal.data() + refusal.size(), index);
  return index;
}

}  // namespace ambit::internal
