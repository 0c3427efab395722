// Files and standard streams. An error names the file and the cause.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace ambit::cli {

// As a path to read, this means standard input, which only one file of a command can be.
inline constexpr const char* kStandardInput = "-";

// A path to read, as a message shows it.
std::string InputName(const std::string& path);

absl::StatusOr<std::string> ReadBytes(const std::string& path);

// Calls `use` with each line of a text file, less those that are blank or start with "#". Stops at
// the first error, and puts the file and the line before its message.
absl::Status ForEachLine(const std::string& path,
                         const std::function<absl::Status(std::string_view)>& use);

// Whether two paths name the same file, which need not exist yet.
bool AreOneFile(const std::string& a, const std::string& b);

// Refuses `path`, the value of `flag`, if it is "-" or is by any name one of the `inputs`.
absl::Status CheckOutputPath(const std::string& flag, const std::string& path,
                             const std::vector<std::string>& inputs = {});

absl::Status WriteFile(const std::string& path, std::string_view text);

// Writes to standard output, and flushes it.
absl::Status Print(std::string_view text);

// Whether standard output is a pipe or a terminal that nobody will read again.
bool IsOutputClosed();

}  // namespace ambit::cli
