#include "client/cli/commands/event_lines.h"

#include <map>
#include <utility>

#include "absl/strings/str_cat.h"
#include "core/base/numbers.h"

namespace ambit::cli {
namespace {

struct Line {
  const char* event;
  std::string detail;
};

Line LineOf(Change change, int band) {
  switch (change) {
    case Change::kEntered:
      return {"enter", absl::StrCat(band)};
    case Change::kReplaced:
      return {"replace", absl::StrCat(band)};
    case Change::kBand:
      return {"band", absl::StrCat(band)};
    case Change::kLeftEnded:
      return {"leave", "ended"};
    case Change::kLeftRemoved:
      return {"leave", "removed"};
    case Change::kLeftCapped:
      return {"leave", "capped"};
    case Change::kLeftUnmatched:
      break;
  }
  return {"leave", "unmatched"};
}

}  // namespace

std::vector<std::string> EventLines(const Update& update, const Subscription& subscription,
                                    const Watch& watch, bool positions) {
  std::multimap<EntityId, Line> by_id;
  update.events().ForEach([&](WatchKey /*key*/, EntityId id, Change change, int band) {
    by_id.emplace(id, LineOf(change, band));
  });
  for (const EntityId id : update.moved()) {
    if (!by_id.contains(id))
      by_id.emplace(id, Line{"move", absl::StrCat(watch.band(id).value_or(0))});
  }

  std::vector<std::string> lines;
  lines.reserve(by_id.size());
  for (const auto& [id, line] : by_id) {
    std::string text = absl::StrCat(update.version(), ",", line.event, ",", id, ",", line.detail);
    core::AppendRealCells(subscription.position(id), text);
    if (positions && subscription.position(id).empty()) text.append(subscription.dimensions(), ',');
    lines.push_back(std::move(text += '\n'));
  }
  return lines;
}

}  // namespace ambit::cli
