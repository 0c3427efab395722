#include "client/cli/files.h"

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <iostream>
#include <map>
#include <system_error>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "client/cli/progress_bar.h"
#include "core/base/checks.h"
#include "core/text/body_file.h"
#include "core/text/csv_splitter.h"
#include "core/text/encoding.h"
#include "core/text/quoting.h"

namespace ambit::cli {
namespace {

std::string InputName(const std::string& path) {
  return path == kStandardInput ? "standard input" : core::Printable(path);
}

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

absl::Status WriteStream(std::FILE* stream, const std::string& name, std::string_view text) {
  const bool written =
      std::fwrite(text.data(), 1, text.size(), stream) == text.size() && std::fflush(stream) == 0;
  return written ? absl::OkStatus() : SystemError("write", name);
}

// They are two bodies, as a world may well have. In a typed file, one has more likely lost a
// sphere.
void WarnOfLookalikes(const std::string& file, const std::vector<core::BodyDefinition>& bodies) {
  std::map<std::string, std::string_view> by_lower_case;
  for (const core::BodyDefinition& body : bodies) {
    const auto [first, is_new] = by_lower_case.emplace(absl::AsciiStrToLower(body.name), body.name);
    if (is_new) continue;
    std::cerr << "ambit: warning: " << file << ": " << core::Quoted(first->second) << " and "
              << core::Quoted(body.name) << " are different bodies; letter case matters\n";
  }
}

absl::StatusOr<core::EntityTable> ReadWithProgress(const std::string& path) {
  ProgressBar bar("Reading");
  absl::StatusOr<std::string> bytes = ReadBytes(path);
  AMBIT_RETURN_IF_ERROR(bytes.status());
  absl::StatusOr<core::EntityTable> table =
      core::ParseEntityFile(*std::move(bytes), [&bar](double done) { bar.Show(done); });
  AMBIT_RETURN_IF_ERROR(core::Prefixed(InputName(path) + ": ", table.status()));
  return table;
}

}  // namespace

absl::StatusOr<core::EntityTable> ReadEntityFile(const std::string& path) {
  absl::StatusOr<core::EntityTable> table = ReadWithProgress(path);
  AMBIT_RETURN_IF_ERROR(table.status());
  for (const std::string& note : table->notes) {
    std::cerr << "ambit: note: " << InputName(path) << ": " << note << '\n';
  }
  return table;
}

absl::StatusOr<std::vector<core::BodyDefinition>> ReadBodyFile(const std::string& path,
                                                               int dimensions) {
  absl::StatusOr<std::string> bytes = ReadBytes(path);
  AMBIT_RETURN_IF_ERROR(bytes.status());
  absl::StatusOr<std::vector<core::BodyDefinition>> bodies =
      core::ParseBodyFile(*std::move(bytes), dimensions);
  AMBIT_RETURN_IF_ERROR(core::Prefixed(InputName(path) + ": ", bodies.status()));
  WarnOfLookalikes(InputName(path), *bodies);
  return bodies;
}

absl::Status ForEachLine(const std::string& path,
                         const std::function<absl::Status(std::string_view)>& use) {
  absl::StatusOr<std::string> bytes = ReadBytes(path);
  AMBIT_RETURN_IF_ERROR(bytes.status());
  const absl::StatusOr<std::string> text = core::DecodeText(*std::move(bytes));
  AMBIT_RETURN_IF_ERROR(core::Prefixed(InputName(path) + ": ", text.status()));
  size_t number = 0;
  for (const absl::string_view piece : absl::StrSplit(*text, '\n')) {
    ++number;
    const std::string_view line(piece.data(), piece.size());
    const std::string_view content = core::TrimBlanks(line);
    if (content.empty() || content.starts_with('#')) continue;
    if (const absl::Status status = use(line); !status.ok()) {
      return core::Prefixed(absl::StrCat(InputName(path), ": line ", number, ": "), status);
    }
  }
  return absl::OkStatus();
}

absl::Status CheckOutputPath(const std::string& flag, const std::string& path,
                             const std::vector<std::string>& inputs) {
  if (path == kStandardInput) {
    return absl::InvalidArgumentError(flag + " needs a file: standard output is for the results");
  }
  for (const std::string& input : inputs) {
    std::error_code missing;
    if (std::filesystem::equivalent(path, input == kStandardInput ? "/dev/stdin" : input,
                                    missing)) {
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

}  // namespace ambit::cli
