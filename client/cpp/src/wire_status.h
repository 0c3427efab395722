#pragma once

#include "ambit/status.h"
#include "ambit/v1/query.pb.h"

namespace ambit::internal {

inline Status ToStatus(const v1::Error& error) {
  const bool known = error.code() > 0 && error.code() <= static_cast<int>(Code::kUnauthenticated);
  return {known ? static_cast<Code>(error.code()) : Code::kUnknown, error.message()};
}

template <typename Message>
Status RefusalIn(const Message& message) {
  return message.has_error() ? ToStatus(message.error()) : Status();
}

}  // namespace ambit::internal
