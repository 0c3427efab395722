#include "core/base/checks.h"

#include <array>
#include <atomic>
#include <charconv>
#include <cmath>
#include <cstdint>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "core/base/reals_summary.h"
#include "core/base/thread_pool.h"

namespace ambit::core {
namespace {

bool IsUsable(double value, Sign sign) {
  return value <= kMaxMagnitude && value >= (sign == Sign::kAny ? -kMaxMagnitude : 0);
}

// Checking fewer values is done before a helper has woken.
constexpr size_t kParallelReals = 1 << 18;

// A quick check, which may doubt a usable value, such as -0 for a radius, but never passes a bad
// one.
template <typename Real>
bool SurelyUsable(std::span<const Real> values, Sign sign, ThreadPool* pool) {
  const auto usable = [sign](std::span<const Real> some) {
    const RealsSummary summary = SummarizeReals(some);
    return summary.within_limit && (sign == Sign::kAny || !summary.any_signed);
  };
  if (pool == nullptr) return usable(values);
  std::atomic<bool> all = true;
  pool->ParallelFor(values.size(), kParallelReals, [&](size_t begin, size_t end, int /*worker*/) {
    if (!usable(values.subspan(begin, end - begin))) all = false;
  });
  return all;
}

template <typename Real>
absl::Status CheckEach(std::string_view field, std::span<const Real> values, Sign sign,
                       std::span<const EntityId> ids, ThreadPool* pool) {
  if (SurelyUsable(values, sign, pool)) return absl::OkStatus();
  for (size_t i = 0; i < values.size(); ++i) {
    if (IsUsable(values[i], sign)) continue;
    const std::string place = ids.empty()
                                  ? absl::StrCat("index ", i)
                                  : absl::StrCat("id ", ids[i / (values.size() / ids.size())]);
    return FieldError(field, absl::StrCat(RealProblem(values[i], sign), " (", place, ")"));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status FieldError(std::string_view field, std::string_view cause) {
  return absl::InvalidArgumentError(std::string(field).append(": ").append(cause));
}

absl::Status Prefixed(std::string_view prefix, const absl::Status& status) {
  if (status.ok()) return status;
  return {status.code(), absl::StrCat(std::string(prefix), status.message())};
}

std::string RealText(double value) {
  std::array<char, 32> digits;
  return {digits.data(), std::to_chars(digits.begin(), digits.end(), value).ptr};
}

std::string QuotedName(std::string_view name) {
  constexpr size_t kMostBytes = 256;
  // A cut may fall inside a character, so a long name is escaped byte by byte.
  if (name.size() > kMostBytes) {
    return absl::StrCat("\"", absl::CEscape({name.data(), kMostBytes}), "...\"");
  }
  return absl::StrCat("\"", absl::Utf8SafeCEscape({name.data(), name.size()}), "\"");
}

absl::Status CheckName(std::string_view field, std::string_view name, size_t most_bytes) {
  if (!name.empty() && name.size() <= most_bytes) return absl::OkStatus();
  return FieldError(field,
                    absl::StrCat("has ", name.size(), " bytes, but needs 1 to ", most_bytes));
}

std::string RealProblem(double value, Sign sign) {
  if (IsUsable(value, sign)) return "";
  const std::string text = RealText(value);
  if (!std::isfinite(value)) return text + " is not a finite number";
  if (std::abs(value) > kMaxMagnitude) return text + " is above 1e15 in magnitude";
  return text + " is negative";
}

absl::Status CheckReals(std::string_view field, std::span<const double> values, Sign sign,
                        std::span<const EntityId> ids, ThreadPool* pool) {
  return CheckEach(field, values, sign, ids, pool);
}

absl::Status CheckReals(std::string_view field, std::span<const float> values, Sign sign,
                        std::span<const EntityId> ids, ThreadPool* pool) {
  return CheckEach(field, values, sign, ids, pool);
}

absl::Status CheckColumnSize(std::string_view field, size_t size, size_t ids, int width) {
  if (size == ids * width) return absl::OkStatus();
  return FieldError(field, absl::StrCat("has ", size, " values, but ", ids, " ids",
                                        width > 1 ? absl::StrCat(" in ", width, " dimensions") : "",
                                        " need ", ids * width));
}

absl::Status CheckTemplateSize(std::string_view field, size_t size, size_t questions, int width) {
  if (size == static_cast<size_t>(width) || size == questions * width) return absl::OkStatus();
  return FieldError(field,
                    absl::StrCat("has ", size, " values, but needs ", width,
                                 width > 1 ? absl::StrCat(" in ", width, " dimensions") : "",
                                 questions == 1 ? ""
                                                : absl::StrCat(", or ", questions * width, " for ",
                                                               questions, " questions")));
}

}  // namespace ambit::core
