#pragma once

#include <string>

#include "absl/status/statusor.h"

namespace ambit::core {

// Turns the bytes of a text file into text with no byte-order mark, whose lines end in "\n" rather
// than "\r\n" or "\r". UTF-16 becomes UTF-8; other bytes pass through. Fails for what is not text.
absl::StatusOr<std::string> DecodeText(std::string bytes);

}  // namespace ambit::core
