// Adding, changing and ending the engine's watches.
#include <algorithm>

#include "core/region/column.h"
#include "core/watch/watch_engine.h"

namespace ambit::core {
namespace {

template <typename T>
T ValueOrZero(const std::vector<T>& column, uint32_t row) {
  return column.empty() ? 0 : *RowOf(column, row);
}

void CopyRound(Watch& watch) {
  const std::optional<RoundRegion>& round = watch.settings->round;
  const uint32_t row = watch.question;
  watch.form = Watch::Form::kIrregular;
  watch.on_anchor = watch.tests_tags = watch.tests_phase = watch.tests_others = watch.wasteful =
      false;
  if (!round || (round->any != nullptr && *RowOf(round->any->mask, row) == 0)) return;
  watch.form = Watch::Form::kSight;
  if (const Sphere* sphere = round->sphere) {
    watch.form = sphere->match == Match::kCenter ? Watch::Form::kCenterInSphere
                                                 : Watch::Form::kTouchesSphere;
    watch.radius = *RowOf(sphere->radius, row);
    watch.on_anchor = sphere->center.empty();
  }
  watch.tests_phase = round->same_phase;
  watch.tests_others = !round->others.empty();
  watch.any_tags = round->any == nullptr ? 0 : *RowOf(round->any->mask, row);
  watch.all_tags = watch.no_tags = 0;
  for (const AllTags* test : round->all) watch.all_tags |= *RowOf(test->mask, row);
  for (const AnyTag* test : round->none) watch.no_tags |= *RowOf(test->mask, row);
  watch.tests_tags = (watch.any_tags | watch.all_tags | watch.no_tags) != 0;
}

}  // namespace

WatchId WatchEngine::Add(WatchKey key, Consumer* holder) {
  if (free_.empty()) {
    watches_.emplace_back();
    free_.push_back(watches_.size() - 1);
  }
  const WatchId id = free_.back();
  free_.pop_back();
  Watch& watch = watches_[id];
  watch.key = key;
  watch.holder = holder;
  watch.live = watch.fresh = true;
  return id;
}

void WatchEngine::Set(WatchId id, const Watches& watches,
                      std::shared_ptr<const WatchTemplate> settings, uint32_t row, Seed seed,
                      Stamp stamp) {
  Watch& watch = watches_[id];
  if (!watch.fresh && !watch.changed) {
    watch.earlier = &earlier_settings_.emplace_back(
        EarlierSettings{watch.settings, watch.question,
                        watch.anchored ? std::optional(watch.anchor_id) : std::nullopt});
  }
  if (watch.settings != nullptr) ForgetSettings(id);
  watch.settings = std::move(settings);
  const WatchTemplate& given = *watch.settings;
  watch.question = row;
  watch.seed = seed;
  watch.stamp = stamp;
  watch.anchored = !watches.anchors.empty();
  watch.anchor_id = watch.anchored ? watches.anchors[row] : 0;
  watch.anchor = kNone;
  watch.include_anchor = watches.include_anchor;
  watch.margin = ValueOrZero(watches.leave_margin, row);
  watch.cap = ValueOrZero(watches.cap, row);
  watch.lenient = given.lenient || watch.margin > 0;
  watch.has_stay = given.stay.has_value();
  watch.ranks = watch.cap > 0 || !given.bands.empty();
  watch.names = !given.always(row).empty();
  CopyRound(watch);
  watch.changed = true;
  MakeDue(id);

  if (watch.anchored) anchors_.emplace(watch.anchor_id, id);
  for (const EntityId named : given.always(row)) named_.emplace(named, id);
  if (given.depends_on_others) always_due_.insert(id);
}

void WatchEngine::End(WatchId id) {
  if (!std::exchange(watches_[id].ending, true)) ending_.push_back(id);
}

void WatchEngine::SetLocated(WatchId id, bool located) {
  Watch& watch = watches_[id];
  if (watch.located == located) return;
  watch.located = located;
  located ? ++located_ : --located_;
}

void WatchEngine::List(const Watch& watch, const Snapshot& world, Buffer<EventRow>& rows) const {
  const MemberList& members = watch.members;
  const size_t first = rows.size();
  for (size_t i = 0; i < members.size(); ++i) {
    const Row row = members.rows()[i];
    rows.push_back({world.id(row), row, row_changes_.generation(row), Change::kEntered,
                    members.note(i).band, 0, true});
  }
  std::ranges::sort(std::span(rows).subspan(first), {}, &EventRow::id);
}

void WatchEngine::MakeDue(WatchId id) {
  if (!std::exchange(watches_[id].due, true)) due_.push_back(id);
  MarkForReindex(id);
}

void WatchEngine::MarkForReindex(WatchId id) {
  if (index_ != nullptr && !std::exchange(watches_[id].needs_reindex, true))
    to_reindex_.push_back(id);
}

void WatchEngine::ForgetSettings(WatchId id) {
  const Watch& watch = watches_[id];
  if (watch.anchored) anchors_.erase({watch.anchor_id, id});
  for (const EntityId named : watch.settings->always(watch.question)) {
    named_.erase({named, id});
  }
  if (watch.settings->depends_on_others) always_due_.erase(id);
}

void WatchEngine::Free(WatchId id) {
  ForgetSettings(id);
  SetLocated(id, false);
  const Watch freed = std::exchange(watches_[id], Watch());
  watches_[id].needs_reindex = freed.needs_reindex;
  MarkForReindex(id);
  free_.push_back(id);
}

}  // namespace ambit::core
