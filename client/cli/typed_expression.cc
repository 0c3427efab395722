#include "client/cli/typed_expression.h"

#include <algorithm>
#include <charconv>
#include <iostream>
#include <set>
#include <string>
#include <variant>

#include "absl/strings/str_cat.h"
#include "client/cli/status.h"
#include "core/base/quoting.h"
#include "core/expression/expression.h"

namespace ambit::cli {
namespace {

// The column from a message that starts "column N: ".
size_t ColumnOf(std::string_view message) {
  size_t column = 1;
  const std::string_view digits = message.substr(message.find(' ') + 1);
  std::from_chars(digits.data(), digits.data() + digits.size(), column);
  return column;
}

// Where in `text` the character with this index starts, or else its end.
size_t OffsetOf(std::string_view text, size_t character) {
  for (size_t offset = 0; offset < text.size(); ++offset) {
    if (!core::IsContinuation(text[offset]) && character-- == 0) return offset;
  }
  return text.size();
}

// Two lines, short enough not to wrap.
std::string Excerpt(std::string_view text, size_t character) {
  constexpr size_t kBefore = 48;
  constexpr size_t kAfter = 24;
  const size_t before = std::min(character, kBefore);
  const size_t begin = OffsetOf(text, character - before);
  const size_t end = OffsetOf(text, character + kAfter);
  std::string shown(text.substr(begin, end - begin));
  std::ranges::replace(shown, '\n', ' ');
  const std::string lead = begin > 0 ? "..." : "";
  return absl::StrCat("  ", lead, core::Printable(shown), end < text.size() ? "..." : "", "\n  ",
                      std::string(lead.size() + before, ' '), "^");
}

void CollectTrackNames(const core::Region& region, std::set<std::string>& names) {
  const auto* range = std::get_if<core::TrackRange>(&region.part);
  if (range != nullptr && !range->track.empty()) names.insert(range->track);
  for (const core::Region& operand : core::OperandsOf(region)) CollectTrackNames(operand, names);
}

}  // namespace

absl::StatusOr<core::Region> ParseTypedExpression(std::string_view text, const core::Space& space,
                                                  bool has_anchor) {
  absl::StatusOr<core::Region> region = core::ParseExpression(text, space, has_anchor);
  if (region.ok()) return region;
  std::string message(region.status().message());
  if (message.ends_with("needs an anchor")) message += "; give --anchor ID";
  return absl::InvalidArgumentError(message + "\n" + Excerpt(text, ColumnOf(message) - 1));
}

absl::Status NoteUnknownTracks(const OpenWorld& open, const core::Region& region) {
  std::set<std::string> names;
  CollectTrackNames(region, names);
  if (names.empty()) return absl::OkStatus();
  AMBIT_ASSIGN_OR_RETURN(const WorldInfo info, open.Info());
  for (const TrackInfo& known : info.tracks) names.erase(known.track.name);
  for (const std::string& name : names) {
    std::cerr << "ambit: note: the world has no track " << core::Quoted(name) << '\n';
  }
  return absl::OkStatus();
}

}  // namespace ambit::cli
