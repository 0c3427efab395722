#include "client/cli/files.h"

#include <poll.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <system_error>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "client/cli/csv/csv_splitter.h"
#include "client/cli/status.h"
#include "core/base/quoting.h"

namespace ambit::cli {
namespace {

absl::Status SystemError(const char* action, const std::string& name) {
  return absl::UnavailableError(
      absl::StrCat("cannot ", action, " ", name, ": ", std::strerror(errno)));
}

absl::StatusOr<std::string> ReadStream(std::FILE* stream, const std::string& name) {
  std::string bytes;
  std::array<char, 1 << 16> chunk;
  while (std::feof(stream) == 0) {
    const size_t size = std::fread(chunk.data(), 1, chunk.size(), stream);
    if (std::ferror(stream) != 0) return SystemError("read", name);
    bytes.append(chunk.data(), size);
  }
  return bytes;
}

absl::Status WriteStream(std::FILE* stream, const std::string& name, std::string_view text) {
  const bool written =
      std::fwrite(text.data(), 1, text.size(), stream) == text.size() && std::fflush(stream) == 0;
  return written ? absl::OkStatus() : SystemError("write", name);
}

}  // namespace

std::string InputName(const std::string& path) {
  return path == kStandardInput ? "standard input" : core::Printable(path);
}

absl::StatusOr<std::string> ReadBytes(const std::string& path) {
  const std::string name = InputName(path);
  if (path == kStandardInput) {
    if (std::feof(stdin) == 0) return ReadStream(stdin, name);
    return absl::InvalidArgumentError("only one file can be standard input");
  }
  std::FILE* file = std::fopen(path.c_str(), "rb");
  if (file == nullptr) return SystemError("read", name);
  absl::StatusOr<std::string> bytes = ReadStream(file, name);
  std::fclose(file);
  return bytes;
}

absl::Status ForEachLine(const std::string& path,
                         const std::function<absl::Status(std::string_view)>& use) {
  AMBIT_ASSIGN_OR_RETURN(std::string bytes, ReadBytes(path));
  const absl::StatusOr<std::string> text = NormalizeText(std::move(bytes));
  AMBIT_RETURN_IF_ERROR(core::Prefixed(InputName(path) + ": ", text.status()));
  size_t number = 0;
  for (const absl::string_view piece : absl::StrSplit(*text, '\n')) {
    ++number;
    const std::string_view line(piece.data(), piece.size());
    const std::string_view content = TrimBlanks(line);
    if (content.empty() || content.starts_with('#')) continue;
    if (const absl::Status status = use(line); !status.ok()) {
      return core::Prefixed(absl::StrCat(InputName(path), ": line ", number, ": "), status);
    }
  }
  return absl::OkStatus();
}

bool AreOneFile(const std::string& a, const std::string& b) {
  namespace fs = std::filesystem;
  std::error_code error;
  if (fs::equivalent(a, b, error)) return true;
  const fs::path first = fs::weakly_canonical(fs::absolute(a, error), error);
  return !first.empty() && first == fs::weakly_canonical(fs::absolute(b, error), error);
}

absl::Status CheckOutputPath(const std::string& flag, const std::string& path,
                             const std::vector<std::string>& inputs) {
  if (path == kStandardInput) {
    return absl::InvalidArgumentError(flag + " needs a file: standard output is for the results");
  }
  for (const std::string& input : inputs) {
    if (AreOneFile(path, input == kStandardInput ? "/dev/stdin" : input)) {
      return absl::InvalidArgumentError(absl::StrCat(
          flag, " would overwrite ", core::Printable(path), ", which this command reads"));
    }
  }
  return absl::OkStatus();
}

absl::Status WriteFile(const std::string& path, std::string_view text) {
  const std::string name = core::Printable(path);
  std::FILE* file = std::fopen(path.c_str(), "wb");
  if (file == nullptr) return SystemError("write", name);
  absl::Status status = WriteStream(file, name, text);
  if (std::fclose(file) != 0) status.Update(SystemError("write", name));
  return status;
}

absl::Status Print(std::string_view text) { return WriteStream(stdout, "standard output", text); }

bool IsOutputClosed() {
  pollfd output = {.fd = STDOUT_FILENO};
  return poll(&output, 1, 0) > 0 && (output.revents & (POLLERR | POLLHUP)) != 0;
}

}  // namespace ambit::cli
