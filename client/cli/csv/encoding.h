#pragma once

#include <string>

#include "absl/status/statusor.h"

namespace ambit::cli {

// The text of a UTF-8 file, with no byte-order mark and with "\n" at the end of each line. Nothing
// is converted, so a byte of another encoding matters only in a cell that is read. Fails for a zero
// byte, as UTF-16 and workbooks have, and says how to save the file.
absl::StatusOr<std::string> NormalizeText(std::string bytes);

}  // namespace ambit::cli
