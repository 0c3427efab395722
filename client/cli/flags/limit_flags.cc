#include "client/cli/flags/limit_flags.h"

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "core/base/numbers.h"
#include "core/base/quoting.h"
#include "server/limits/limit_table.h"

namespace ambit::cli {
namespace {

// The suffixes of a size that Kubernetes writes, with or without a "B".
constexpr auto kSizeSuffixes = std::to_array<std::pair<std::string_view, uint64_t>>({
    {"Ki", uint64_t{1} << 10},
    {"Mi", uint64_t{1} << 20},
    {"Gi", uint64_t{1} << 30},
    {"Ti", uint64_t{1} << 40},
    {"k", 1'000},
    {"M", 1'000'000},
    {"G", 1'000'000'000},
    {"T", 1'000'000'000'000},
});

// Takes the suffix off a size, and returns what it multiplies by.
uint64_t TakeSizeSuffix(std::string_view& text) {
  if (text.ends_with('B') && !text.starts_with("0x")) text.remove_suffix(1);
  for (const auto& [suffix, scale] : kSizeSuffixes) {
    if (!text.ends_with(suffix)) continue;
    text.remove_suffix(suffix.size());
    return scale;
  }
  return 1;
}

absl::Status ParseLimit(const server::Limit& limit, const std::string& text, size_t& value) {
  std::string_view digits = text;
  const uint64_t scale = limit.counts_bytes() ? TakeSizeSuffix(digits) : 1;
  const absl::StatusOr<uint64_t> number = core::ParseUnsigned(digits);
  if (!number.ok()) {
    if (!limit.counts_bytes()) return number.status();
    return absl::InvalidArgumentError(
        absl::StrCat(core::Quoted(text), " is not a size, such as 65536, 512MiB or 2GB"));
  }
  if (*number > limit.most / scale) {
    return absl::InvalidArgumentError(absl::StrCat(text, " is above ", limit.Text(limit.most)));
  }
  if (*number * scale < limit.least) {
    return absl::InvalidArgumentError(absl::StrCat(text, " is below ", limit.Text(limit.least)));
  }
  value = *number * scale;
  return absl::OkStatus();
}

std::string LimitHelp(const server::Limit& limit) {
  return absl::StrCat(
      std::string(limit.help), " (default: ",
      limit.usual == 0 ? "the container's limit, or the machine's memory" : limit.Text(limit.usual),
      limit.memory_each == 0 ? ")" : ", or less with little memory)");
}

}  // namespace

void AddLimitFlags(Usage& usage, server::ServerLimits& limits) {
  for (const server::Limit& limit : server::kLimits) {
    const std::string name = absl::StrReplaceAll(std::string(limit.name), {{"-", "_"}});
    const ValueParser parse = [&limit, &limits](const std::string& text) {
      return ParseLimit(limit, text, limits.*limit.member);
    };
    usage.flags.push_back({.name = limit.flag(),
                           .value = parse,
                           .value_name = limit.counts_bytes() ? "SIZE" : "N",
                           .help = LimitHelp(limit),
                           .variable = absl::StrCat("AMBIT_MAX_", absl::AsciiStrToUpper(name))});
  }
}

}  // namespace ambit::cli
