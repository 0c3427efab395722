#include "tests/harness/expected_events.h"

#include <algorithm>
#include <array>
#include <ranges>

#include "tests/harness/verdict.h"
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
  keys.clear();
  for (size_t i = 0; i < report.due.size(); ++i) {
    const auto& [key, id] = report.due[i];
    const bool continues = i > 0 && report.due[i - 1].first == key;
    if (continues ? report.due[i - 1].second >= id : !keys.insert(key).second) {
      return "has what is due in watch " + std::to_string(key) + " out of order";
    }
  }
  if (repeats(report.teleported_ids)) return "teleports an entity twice";
  if (repeats(report.ended)) return "ends a watch twice";
  return repeats(report.located_ids) ? "locates an entity twice" : "";
}

// Leaves the orientation aside.
bool DifferIn(const oracle::Options& fields, const oracle::Entity& a, const oracle::Entity& b) {
  return (fields.positions && a.position != b.position) || (fields.radii && a.radius != b.radius) ||
         (fields.tags && a.tags != b.tags) ||
         (fields.velocities && VelocityOf(a) != VelocityOf(b)) ||
         (fields.bodies && a.body != b.body) || (fields.groups && a.group != b.group) ||
         (fields.phases && a.phase != b.phase) || (fields.sights && a.sight != b.sight) ||
         (fields.visible_ranges && a.visible_range != b.visible_range) ||
         (fields.priorities && a.priority != b.priority) ||
         (fields.concealments && a.concealment != b.concealment) ||
         (fields.detections && a.detection != b.detection);
}

// `expected` has the ids that may be listed, and whether each must.
std::string ListFault(const std::string& list, const std::vector<Id>& ids,
                      std::map<Id, bool> expected, const oracle::World& world) {
  for (const Id id : ids) {
    if (expected.erase(id) == 0) return "needlessly lists as " + list + " " + Describe(world, id);
  }
  for (const auto& [id, must] : expected) {
    if (must) return "does not list as " + list + " " + Describe(world, id);
  }
  return "";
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
  std::vector<size_t> spans;
  for (size_t span = 0; span <= frames_.size(); ++span) {
    const Frame* end = span == 0 ? last_.get() : frames_[span - 1].get();
    if (span > 0 && end->restarted) spans.clear();  // All before it had been read.
    if (end != nullptr && end->version == report.version) spans.push_back(span);
  }
  if (spans.empty()) {
    return report.error.empty() ? "is of version " + std::to_string(report.version) : report.error;
  }
  const auto fits = [&](size_t span) { return Fits(report, span); };
  const auto earliest = std::find_if(spans.begin(), spans.end() - 1, fits);
  // Ticks without writes may have had the same members due, so a merged report can look like one.
  size_t latest = *earliest;
  for (auto span = earliest + 1; !report.due.empty() && span != spans.end(); ++span) {
    if (fits(*span)) latest = *span;
  }
  std::string fault = Take(report, *earliest);
  maybe_reported_ = std::max(maybe_reported_, latest - *earliest);
  return fault;
}

bool ExpectedEvents::Fits(const Report& report, size_t span) const {
  return DueFault(report, span).empty() && EventsFault(report, span).empty() &&
         EndsFault(report, span).empty();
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
  if (fault.empty()) fault = DueFault(report, span);
  if (fault.empty()) fault = PositionsFault(report, span);
  if (fault.empty()) fault = TeleportsFault(report, span);
  if (fault.empty()) fault = FieldsFault(report, span);
  if (!fault.empty()) return "over " + std::to_string(span) + " steps " + fault;
  if (size_t& seen = occurrences_["came back"]; seen == 0 && AnyCameBack(span)) ++seen;
  occurrences_["due"] += report.due.size();
  occurrences_["located"] += report.located_ids.size();
  occurrences_["teleported"] += report.teleported_ids.size();
  occurrences_["changed"] += report.changed.ids.size();
  maybe_reported_ -= std::min(maybe_reported_, span);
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

bool ExpectedEvents::HeldThroughout(Key key, Id id, size_t first, size_t span) const {
  return std::all_of(frames_.begin() + first, frames_.begin() + span,
                     [&](const auto& frame) { return MembersIn(frame.get(), key).contains(id); });
}

const oracle::Entity* ExpectedEvents::EntityAfter(size_t span, Id id) const {
  const Frame* frame = span == 0 ? last_.get() : frames_[span - 1].get();
  if (frame == nullptr) return nullptr;
  const auto entity = frame->stage.world().find(id);
  return entity == frame->stage.world().end() ? nullptr : &entity->second;
}

// One that was due, and has since left and come back, may be listed or not.
std::string ExpectedEvents::DueFault(const Report& report, size_t span) const {
  std::map<std::pair<Key, Id>, bool> expected;  // Whether each must be listed.
  for (size_t i = 0; i < span; ++i) {
    const bool certain = i >= maybe_reported_;
    for (const auto& [key, ids] : frames_[i]->due) {
      if (excused_.contains(key)) continue;
      for (const Id id : ids) {
        if (!MembersIn(frames_[span - 1].get(), key).contains(id)) continue;
        bool& must = expected[{key, id}];
        must = must || (certain && HeldThroughout(key, id, i, span));
      }
    }
  }
  const auto explain = [&](const std::pair<Key, Id>& row) {
    return "id " + std::to_string(row.second) + " as due in watch " + std::to_string(row.first) +
           Story(row.first, row.second, span);
  };
  for (const auto& row : report.due) {
    if (!excused_.contains(row.first) && expected.erase(row) == 0) return "has " + explain(row);
  }
  for (const auto& [row, must] : expected) {
    if (must) return "lacks " + explain(row);
  }
  return "";
}

std::map<Id, bool> ExpectedEvents::Altered(
    const Report& report, size_t span, const std::function<bool(size_t, Id)>& touched,
    const std::function<bool(const oracle::Entity&, const oracle::Entity&)>& differs) const {
  std::map<Id, bool> altered;
  for (const Event& event : report.events) {
    if (event.change <= Change::kReplaced) altered[event.id] = true;
  }
  for (const auto& [key, members] : sums_) {
    const bool excused = excused_.contains(key);
    for (const auto& [id, band] : members) {
      bool may = excused || !HeldThroughout(key, id, 0, span);
      for (size_t i = 0; i < span && !may; ++i) may = frames_[i]->restarted || touched(i, id);
      if (!may) continue;
      const bool held = MembersIn(last_.get(), key).contains(id) && !excused;
      altered[id] = altered[id] || (held && differs(*EntityAfter(0, id), *EntityAfter(span, id)));
    }
  }
  return altered;
}

std::string ExpectedEvents::PositionsFault(const Report& report, size_t span) const {
  const bool idle = span > 0 && report.events.empty() && last_ != nullptr &&
                    last_->version == frames_[span - 1]->version;
  if (!positions_ || span == 0 || (idle && report.located_ids.empty())) {
    return report.located_ids.empty() && report.positions.empty() ? "" : "has positions";
  }
  const oracle::World& world = frames_[span - 1]->stage.world();
  const auto placed = [this](size_t i, Id id) { return frames_[i]->placed.contains(id); };
  const auto moved = [](const auto& a, const auto& b) { return a.position != b.position; };
  std::string fault =
      ListFault("located", report.located_ids, Altered(report, span, placed, moved), world);
  if (!fault.empty()) return fault;
  std::vector<double> positions;
  for (const Id id : report.located_ids) {
    const oracle::Point& position = world.at(id).position;
    positions.insert(positions.end(), position.begin(), position.end());
  }
  return positions == report.positions ? "" : "has a wrong position";
}

// A jump must be told of if it took its entity elsewhere, and that has been a member ever since
// without being replaced.
std::string ExpectedEvents::TeleportsFault(const Report& report, size_t span) const {
  if (span == 0) return report.teleported_ids.empty() ? "" : "has teleports";
  const std::vector<Id>& positioned =
      fields_.positions && !positions_ ? report.changed.ids : report.located_ids;
  std::map<Id, bool> expected;
  for (size_t i = 0; i < span; ++i) {
    for (auto& [id, must] : expected) must = must && !frames_[i]->removed.contains(id);
    for (const Id id : frames_[i]->teleported) {
      if (std::ranges::count(positioned, id) == 0) continue;
      const bool held = std::ranges::any_of(std::views::keys(sums_), [&](Key key) {
        return !excused_.contains(key) && HeldThroughout(key, id, i, span);
      });
      const oracle::Entity* before = EntityAfter(i, id);
      expected[id] =
          expected[id] ||
          (held && (before == nullptr || before->position != EntityAfter(i + 1, id)->position));
    }
  }
  return ListFault("teleported", report.teleported_ids, expected, frames_[span - 1]->stage.world());
}

std::string ExpectedEvents::FieldsFault(const Report& report, size_t span) const {
  if (!HasFields(fields_) || span == 0) return report.changed == Observed() ? "" : "has fields";
  const auto touched = [this](size_t i, Id id) {
    const oracle::Entity* before = EntityAfter(i, id);
    const oracle::Entity& after = *EntityAfter(i + 1, id);
    return before == nullptr || frames_[i]->removed.contains(id) ||
           DifferIn(fields_, *before, after) ||
           (fields_.orientations && before->orientation != after.orientation);
  };
  const auto differs = [this](const oracle::Entity& a, const oracle::Entity& b) {
    return DifferIn(fields_, a, b) ||
           (fields_.orientations && !SameTurn(OrientationOf(a), OrientationOf(b)));
  };
  const oracle::Stage& stage = frames_[span - 1]->stage;
  std::string fault = ListFault("changed", report.changed.ids,
                                Altered(report, span, touched, differs), stage.world());
  if (!fault.empty()) return fault;
  const oracle::Question listed = {oracle::Ids{report.changed.ids}};
  return Verdict(stage, listed, fields_).Fault(report.changed, 1);
}

// Whether a member left and came back, which a merged report passes over.
bool ExpectedEvents::AnyCameBack(size_t span) const {
  if (span < 2 || last_ == nullptr || last_->version == frames_[span - 2]->version) return false;
  for (const auto& [key, live] : last_->watches) {
    for (const auto& [id, band] : live->roster.members) {
      if (HeldThroughout(key, id, span - 1, span) && !HeldThroughout(key, id, 0, span)) return true;
    }
  }
  return false;
}

std::string ExpectedEvents::Explain(const Event& event, size_t span) const {
  return Describe(event) + Story(event.key, event.id, span);
}

std::string ExpectedEvents::Story(Key key, Id id, size_t span) const {
  std::string text;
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
