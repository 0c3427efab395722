#include "client/cli/loadtest/sample_file.h"

#include <array>
#include <cerrno>
#include <cstring>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "core/base/quoting.h"

namespace ambit::cli::loadtest {

absl::Status SampleFile::Open(const std::string& path) {
  path_ = path;
  file_.open(path);
  file_ << "due_s,latency_ms,status,world,count\n";
  return Flush();
}

absl::Status SampleFile::Write(std::span<const Sample> samples, size_t count) {
  // In the order of Outcome.
  constexpr std::array kStatuses = {"ok", "late", "outage", "skipped", "error"};
  if (!file_.is_open()) return absl::OkStatus();
  for (const Sample& sample : samples) {
    file_ << absl::StrFormat("%.6f,%.3f,%s,%d,%d\n", sample.due, sample.latency_ms,
                             kStatuses[static_cast<size_t>(sample.outcome)], sample.world, count);
  }
  return Flush();
}

absl::Status SampleFile::Flush() {
  if (file_.flush()) return absl::OkStatus();
  const std::string cause = std::strerror(errno);
  file_.close();
  return absl::UnavailableError(
      absl::StrCat("--samples: cannot write ", core::Printable(path_), ": ", cause));
}

}  // namespace ambit::cli::loadtest
