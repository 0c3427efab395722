#include "tests/harness/expected_events.h"

#include <algorithm>
#include <array>
#include <ranges>

#include "tests/oracle/describe.h"

namespace ambit::test {
namespace {

using oracle::Id;
using oracle::Key;
using oracle::Members;

// Null if there is no such frame, or it has no such watch.
const LiveWatch* WatchIn(const Frame* frame, Key key) {
  if (frame == nullptr) return nullptr;
  const auto watch = frame->watches.find(key);
  return watch == frame->watches.end() ? nullptr : watch->second.get();
}

const Members& MembersIn(const Frame* frame, Key key) {
  static const Members nobody;
  const LiveWatch* live = WatchIn(frame, key);
  return live == nullptr ? nobody : live->roster.members;
}

Change WhyOut(const Frame& frame, Key key, Id id) {
  const LiveWatch* live = WatchIn(&frame, key);
  if (live == nullptr) return Change::kEnded;
  if (!frame.stage.world().contains(id)) return Change::kRemoved;
  return live->roster.capped.contains(id) ? Change::kCapped : Change::kUnmatched;
}

std::string LayoutFault(const Report& report) {
  std::set<Key> keys;
  for (size_t i = 0; i < report.events.size(); ++i) {
    const Event& event = report.events[i];
    const bool continues = i > 0 && report.events[i - 1].key == event.key;
    if (continues ? report.events[i - 1].id >= event.id : !keys.insert(event.key).second) {
      return "has the rows of watch " + std::to_string(event.key) + " out of order";
    }
  }
  const auto repeats = [](const std::vector<uint64_t>& list) {
    return std::set(list.begin(), list.end()).size() != list.size();
  };
  if (repeats(report.ended)) return "ends a watch twice";
  return repeats(report.located_ids) ? "locates an entity twice" : "";
}

std::string NameOf(Change change) {
  constexpr std::array kNames = {"entered", "replaced", "band",     "ended",
                                 "removed", "capped",   "unmatched"};
  return kNames.at(static_cast<size_t>(change));
}

}  // namespace

std::string Describe(const Event& event) {
  return NameOf(event.change) + " in band " + std::to_string(event.band) + " of id " +
         std::to_string(event.id) + " in watch " + std::to_string(event.key);
}

std::string ExpectedEvents::TakeNext(const Report& report) {
  // Watches may change while the version stays. The earliest fit leaves the most for later reports.
  size_t best = frames_.size() + 1;
  for (size_t span = 0; span <= frames_.size(); ++span) {
    const Frame* end = span == 0 ? last_.get() : frames_[span - 1].get();
    if (end == nullptr || end->version != report.version) continue;
    best = span;
    if (EventsFault(report, span).empty() && EndsFault(report, span).empty()) break;
  }
  if (best <= frames_.size()) return Take(report, best);
  return report.error.empty() ? "is of version " + std::to_string(report.version) : report.error;
}

std::string ExpectedEvents::Take(const Report& report, size_t span) {
  if (!report.error.empty()) return report.error;
  for (const auto& frame : std::ranges::subrange(frames_.begin(), frames_.begin() + span)) {
    for (const auto& [key, members] : frame->restored) sums_[key] = members;
  }
  std::string fault = LayoutFault(report);
  if (fault.empty()) fault = EventsFault(report, span);
  if (fault.empty()) fault = EndsFault(report, span);
  if (fault.empty()) fault = Sum(report);
  if (fault.empty()) fault = PositionsFault(report, span);
  if (!fault.empty()) return "over " + std::to_string(span) + " steps " + fault;
  if (size_t& seen = occurrences_["came back"]; seen == 0 && AnyCameBack(span)) ++seen;
  if (span > 0) last_ = frames_[span - 1];
  frames_.erase(frames_.begin(), frames_.begin() + span);
  return "";
}

void ExpectedEvents::AppendEvents(Key key, size_t span, std::vector<Event>& events) const {
  const Members* before = &MembersIn(last_.get(), key);
  size_t first = 0;
  for (size_t i = 0; i < span; ++i) {
    if (!frames_[i]->restored.contains(key)) continue;
    before = &frames_[i]->restored.at(key);
    first = i;
  }
  const Members& now = MembersIn(frames_[span - 1].get(), key);
  std::set<Id> removed;
  for (size_t i = first; i < span; ++i)
    removed.insert(frames_[i]->removed.begin(), frames_[i]->removed.end());
  if (removed.empty() && (before == &now || *before == now)) return;
  for (const auto& [id, band] : now) {
    const auto earlier = before->find(id);
    if (earlier == before->end()) {
      events.push_back({key, id, Change::kEntered, band});
    } else if (removed.contains(id)) {
      events.push_back({key, id, Change::kReplaced, band});
    } else if (earlier->second != band) {
      events.push_back({key, id, Change::kBand, band});
    }
  }
  for (const auto& [id, band] : *before) {
    if (now.contains(id)) continue;
    size_t left = span - 1;
    while (left > first && !MembersIn(frames_[left - 1].get(), key).contains(id)) --left;
    events.push_back({key, id, WhyOut(*frames_[left], key, id)});
  }
}

std::string ExpectedEvents::EventsFault(const Report& report, size_t span) const {
  std::vector<Event> right;
  if (span > 0) {
    std::set<Key> keys;
    for (const auto& [key, members] : sums_) keys.insert(key);
    for (const auto& [key, live] : frames_[span - 1]->watches) keys.insert(key);
    for (const auto& [key, members] : frames_[span - 1]->restored) keys.insert(key);
    for (const Key key : keys) {
      if (!excused_.contains(key)) AppendEvents(key, span, right);
    }
  }
  std::vector<Event> given = report.events;
  std::erase_if(given, [this](const Event& event) { return excused_.contains(event.key); });
  std::ranges::sort(right);
  std::ranges::sort(given);
  const auto [lacked, extra] = std::ranges::mismatch(right, given);
  if (lacked == right.end()) return extra == given.end() ? "" : "has " + Explain(*extra, span);
  if (extra == given.end()) return "lacks " + Explain(*lacked, span);
  if (extra->key == lacked->key && extra->id == lacked->id) {
    return "has " + NameOf(extra->change) + " in band " + std::to_string(extra->band) + " for " +
           Explain(*lacked, span);
  }
  return *extra < *lacked ? "has " + Explain(*extra, span) : "lacks " + Explain(*lacked, span);
}

std::string ExpectedEvents::EndsFault(const Report& report, size_t span) const {
  std::map<Key, bool> ended;  // Whether each must be listed.
  for (size_t i = 0; i < span; ++i) {
    for (const Key key : frames_[i]->ended) ended[key] = true;
    for (const Key key : frames_[i]->ended_followed) {
      ended[key] = ended[key] || WatchIn(last_.get(), key) != nullptr;
    }
    for (const auto& [key, live] : frames_[i]->watches) ended.erase(key);
  }
  for (const Key key : report.ended) {
    if (ended.erase(key) == 0) return "wrongly ends watch " + std::to_string(key);
  }
  for (const auto& [key, must] : ended) {
    if (must) return "does not end watch " + std::to_string(key);
  }
  return "";
}

std::string ExpectedEvents::Sum(const Report& report) {
  for (const auto& [key, id, change, band] : report.events) {
    Members& members = sums_[key];
    if (members.contains(id) == (change == Change::kEntered)) {
      return "does not add up at id " + std::to_string(id) + " of watch " + std::to_string(key);
    }
    members[id] = band;
    if (change >= Change::kEnded) members.erase(id);
    ++occurrences_[NameOf(change)];
  }
  std::erase_if(sums_, [](const auto& sum) { return sum.second.empty(); });
  for (const Key key : report.ended) {
    if (sums_.contains(key)) return "leaves members in the ended watch " + std::to_string(key);
  }
  return "";
}

std::string ExpectedEvents::PositionsFault(const Report& report, size_t span) const {
  const bool idle = span > 0 && report.events.empty() && last_ != nullptr &&
                    last_->version == frames_[span - 1]->version;
  if (!positions_ || span == 0 || (idle && report.located_ids.empty())) {
    return report.located_ids.empty() && report.positions.empty() ? "" : "has positions";
  }
  const oracle::World& world = frames_[span - 1]->stage.world();
  std::map<Id, bool> due;  // Whether each must be listed.
  for (const Event& event : report.events) {
    if (event.change <= Change::kReplaced) due[event.id] = true;
  }
  for (const auto& [key, members] : sums_) {
    for (const auto& [id, band] : members) {
      const auto stirred = [&](const auto& frame) {
        return frame->placed.contains(id) || !MembersIn(frame.get(), key).contains(id);
      };
      if (!excused_.contains(key) &&
          std::none_of(frames_.begin(), frames_.begin() + span, stirred)) {
        continue;
      }
      const bool held = MembersIn(last_.get(), key).contains(id) && !excused_.contains(key);
      due[id] = due[id] || (held && last_->stage.world().at(id).position != world.at(id).position);
    }
  }
  std::vector<double> positions;
  for (const Id id : report.located_ids) {
    if (due.erase(id) == 0) return "needlessly locates " + Describe(world, id);
    const oracle::Point& position = world.at(id).position;
    positions.insert(positions.end(), position.begin(), position.end());
  }
  for (const auto& [id, must] : due) {
    if (must) return "does not locate " + Describe(world, id);
  }
  occurrences_["located"] += report.located_ids.size();
  return positions == report.positions ? "" : "has a wrong position";
}

// Whether a member left and came back, which a merged report passes over.
bool ExpectedEvents::AnyCameBack(size_t span) const {
  if (span < 2 || last_ == nullptr || last_->version == frames_[span - 2]->version) return false;
  for (const auto& [key, live] : last_->watches) {
    for (const auto& [id, band] : live->roster.members) {
      const auto holds = [&](const auto& frame) {
        return MembersIn(frame.get(), key).contains(id);
      };
      if (holds(frames_[span - 1]) && !std::all_of(frames_.begin(), frames_.begin() + span, holds))
        return true;
    }
  }
  return false;
}

std::string ExpectedEvents::Explain(const Event& event, size_t span) const {
  const auto& [key, id, change, band] = event;
  std::string text = Describe(event);
  const auto show = [&](const std::string& when, const Frame* frame) {
    if (frame == nullptr) return;
    const LiveWatch* live = WatchIn(frame, key);
    text += "\n  " + when + ": " + Describe(frame->stage.world(), id) + "\n    watch: " +
            (live == nullptr ? "none" : Describe(frame->stage.world(), live->watch));
  };
  show("before", last_.get());
  if (span > 0) show("after", frames_[span - 1].get());
  if (span < 2) return text;
  text += "\n  step by step:";
  for (size_t i = 0; i < span; ++i) {
    const Frame& frame = *frames_[i];
    text += " " + (MembersIn(&frame, key).contains(id) ? "in" : NameOf(WhyOut(frame, key, id))) +
            (frame.removed.contains(id) ? "(id removed)" : "");
  }
  return text;
}

}  // namespace ambit::test
