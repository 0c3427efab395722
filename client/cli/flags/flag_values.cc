#include "client/cli/flags/flag_values.h"

#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "client/cli/csv/csv_splitter.h"
#include "client/cli/status.h"
#include "core/base/numbers.h"
#include "core/base/quoting.h"

namespace ambit::cli {
namespace {

template <typename T, typename Target>
absl::Status Store(const absl::StatusOr<T>& value, Target& target) {
  if (value.ok()) target = *value;
  return value.status();
}

template <typename T>
absl::StatusOr<std::vector<T>> ParseList(const std::string& text,
                                         absl::StatusOr<T> (*parse)(std::string_view)) {
  std::vector<T> values;
  for (const absl::string_view item : absl::StrSplit(text, ',')) {
    AMBIT_RETURN_IF_ERROR(
        Store(parse(TrimBlanks({item.data(), item.size()})), values.emplace_back()));
  }
  return values;
}

template <typename T>
absl::StatusOr<std::array<T, 2>> ParseTwo(const std::string& text,
                                          absl::StatusOr<T> (*parse)(std::string_view)) {
  AMBIT_ASSIGN_OR_RETURN(const std::vector<T> values, ParseList(text, parse));
  if (values.size() == 2) return std::array{values.front(), values.back()};
  return absl::InvalidArgumentError(core::Quoted(text) + " is not two values with a comma between");
}

absl::StatusOr<double> ParseCoordinate(std::string_view text) {
  return core::ParseReal(text, core::Sign::kAny);
}

absl::StatusOr<int> ParseAxis(std::string_view text) {
  if (text == "x" || text == "y" || text == "z") return text[0] - 'x';
  const absl::StatusOr<uint64_t> axis = core::ParseUnsigned(text);
  if (axis.ok() && *axis < core::kMaxDimensions) return static_cast<int>(*axis);
  return absl::InvalidArgumentError(absl::StrCat(
      core::Quoted(text), " is not an axis: x, y, z, or 0 to ", core::kMaxDimensions - 1));
}

}  // namespace

ValueParser RealInto(std::optional<double>& value, core::Sign sign) {
  return
      [&value, sign](const std::string& text) { return Store(core::ParseReal(text, sign), value); };
}

ValueParser UnsignedInto(std::optional<uint64_t>& value, uint64_t most) {
  return [&value, most](const std::string& text) {
    AMBIT_RETURN_IF_ERROR(Store(core::ParseUnsigned(text), value));
    if (value <= most) return absl::OkStatus();
    return absl::InvalidArgumentError(absl::StrCat(text, " is above ", most));
  };
}

ValueParser PointInto(std::vector<double>& point) {
  return
      [&point](const std::string& text) { return Store(ParseList(text, ParseCoordinate), point); };
}

absl::Status CheckPoint(const char* flag, const std::vector<double>& point, int dimensions) {
  if (std::cmp_equal(point.size(), dimensions)) return absl::OkStatus();
  return core::FieldError(
      flag, absl::StrCat("the point is ", point.size(), "D, but the world is ", dimensions, "D"));
}

ValueParser AxesInto(std::optional<std::array<int, 2>>& axes) {
  return [&axes](const std::string& text) { return Store(ParseTwo(text, ParseAxis), axes); };
}

Flag ObstacleMaskFlag(std::optional<uint64_t>& mask) {
  return {.name = "--obstacle-mask",
          .value = UnsignedInto(mask),
          .value_name = "MASK",
          .help = "Only the obstacles with a tag of this mask count"};
}

ValueParser MaskPairInto(std::vector<std::pair<uint64_t, uint64_t>>& pairs) {
  return [&pairs](const std::string& text) {
    const absl::StatusOr<std::array<uint64_t, 2>> masks = ParseTwo(text, core::ParseUnsigned);
    if (masks.ok()) pairs.emplace_back(masks->front(), masks->back());
    return masks.status();
  };
}

}  // namespace ambit::cli
