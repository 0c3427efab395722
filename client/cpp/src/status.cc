#include "ambit/status.h"

#include <cstdio>
#include <cstdlib>

namespace ambit {

Status::Status(Code code, std::string message)
    : code_(code), message_(std::make_shared<const std::string>(std::move(message))) {}

const std::string& Status::message() const {
  static const std::string kNone;
  return message_ ? *message_ : kNone;
}

void internal::Abort(const std::string& reason) {
  std::fprintf(stderr, "ambit: %s\n", reason.c_str());
  std::abort();
}

}  // namespace ambit
