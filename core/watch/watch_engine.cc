#include "core/watch/watch_engine.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <utility>

#include "absl/strings/str_cat.h"
#include "core/body/vectors.h"
#include "core/region/column.h"

namespace ambit::core {
namespace {

constexpr size_t kParallelSearches = 128;
// Candidates are counted against the limits in batches of about this many.
constexpr size_t kMostUncounted = 2048;
// Fewer events are not worth freeing when memory is tight.
constexpr size_t kManyEvents = 4096;

// A radius that will likely hold more than a watch's cap; infinite if there is no telling. The
// fewer it keeps, the more the next one's distance varies.
double GuessRadius(const Watch& watch) {
  return (watch.cutoff + watch.margin) * (1.05 + 2.5 / watch.cap);
}

absl::Status TooMany(size_t limit, const char* unit) {
  return absl::ResourceExhaustedError(absl::StrCat(
      "watches: some were ended, since the world would pass the limit of ", limit, " ", unit));
}

// Rough costs, in units of one member of a watch that is reviewed in full.
constexpr size_t kWatchCost = 64;
constexpr size_t kWriteCost = 256;
constexpr size_t kLinkCost = 8;

constexpr size_t kParallelPatches = 1024;
constexpr size_t kParallelScores = 512;
constexpr size_t kPrefetchDue = 8;

// A step up to this long, relative to the usual watch, is looked up in one search rather than two.
constexpr double kShortStep = 0.25;

void ForEachWatchOf(EntityId id, const auto& pairs, const auto& visit) {
  for (auto next = pairs.lower_bound({id, 0}); next != pairs.end() && next->first == id; ++next) {
    visit(next->second);
  }
}

}  // namespace

void WatchEngine::Pass::CheckMemory() {
  // What a new member has yet to cost: its events, and at worst those of its watch ending too.
  constexpr ptrdiff_t kBytesToReport = 128;
  checked_to = members | kCheckMask;
  const ptrdiff_t bytes = (members - first_members - quiet_members) * kBytesToReport;
  if (options.memory == nullptr || std::cmp_less_equal(bytes, options.memory->Spare())) return;
  out_of_memory = true;
  exhausted = true;
}

absl::Status WatchEngine::Pass::Exhaustion() const {
  const Limits& limits = options.limits;
  if (!Exhausted()) return absl::OkStatus();
  if (candidates > limits.watch_candidates) return TooMany(limits.watch_candidates, "candidates");
  if (!out_of_memory) return TooMany(limits.watch_members, "members");
  return absl::ResourceExhaustedError(
      "watches: some were ended, since the server is short of memory");
}

absl::Status WatchEngine::Update(const Snapshot& world, bool written, ThreadPool& pool,
                                 const TickOptions& options, Sink sink,
                                 const std::function<bool()>& out_of_time) {
  if (!written && stale_.empty() && ending_.empty()) return absl::OkStatus();
  Pass pass(world, pool, options, sink, members_, out_of_time);
  if (options.memory != nullptr && options.memory->IsTight()) pass.checked_to = pass.first_members;
  priorities_.Forget();
  differs_.resize(pool.threads());
  if (ticking_ != nullptr) scorers_.resize(pool.threads());
  for (WatchDiffer& differ : differs_) {
    differ.Start(pass.scene, pass.sets, row_changes_, slot_map_, line_changes_, priorities_,
                 options.kernel);
  }
  if (testing_lines_ > 0) line_changes_.Advance(world, written ? &changes_ : nullptr);

  const bool small = written && !changes_.everything() && IsSmall(changes_.touched().size());
  if (small) {
    for (const Touched& touched : changes_.touched()) {
      ForEachWatchOf(touched.id, anchors_, [this](WatchId id) { MakeStale(id); });
    }
  } else if (written) {
    MakeAllStale();
  }
  FindAnchors(world);
  EndListed(pass);
  pass.reviewing = true;
  if (small) {
    UpdateIndex(pass);
    MakeViewedStale(pass) && MakeOccludedStale(pass) && LinkNearby(pass) ? PatchLinked(pass)
                                                                         : MakeAllStale();
    for (const WatchId id : linked_) watches_[id].nearby = kNone;
    linked_.clear();
    nearby_.clear();
  }
  ReviewStale(pass, written && !small);
  Flush(pass);
  absl::Status overrun = pass.Exhaustion();
  // Work that was cut short may have left any watch wrong.
  const bool late = out_of_time && out_of_time();
  if (late)
    overrun = absl::ResourceExhaustedError(
        "watches: some were ended, since they would pass the limit of time");
  if (!overrun.ok()) {
    for (WatchId id = 0; late && written && id < watches_.size(); ++id) {
      if (watches_[id].live) End(id);
    }
    for (const WatchId id : stale_) {
      if (watches_[id].stale || (late && watches_[id].live)) End(id);
    }
    EndListed(pass);
  }
  stale_.clear();
  earlier_settings_.clear();
  overrun.Update(EndLargest(pass));
  members_ = pass.members;
  return overrun;
}

void WatchEngine::MakeAllStale() {
  indexes_ = nullptr;
  for (const WatchId id : to_reindex_) watches_[id].needs_reindex = false;
  to_reindex_.clear();
  stale_.clear();
  for (WatchId id = 0; id < watches_.size(); ++id) {
    Watch& watch = watches_[id];
    watch.stale = watch.live;
    if (watch.live) stale_.push_back(id);
  }
}

// Ends each stale watch whose anchor does not exist.
void WatchEngine::FindAnchors(const Snapshot& world) {
  for (const WatchId id : stale_) {
    Watch& watch = watches_[id];
    if (!watch.anchored || (watch.anchor != kNone && !row_changes_.departed(watch.anchor)))
      continue;
    watch.anchor = world.FindRow(watch.anchor_id);
    if (watch.anchor == kNone) End(id);
  }
}

void WatchEngine::EndListed(Pass& pass) {
  if (ending_.empty()) return;
  for (const WatchId id : ending_) {
    differs_[0].End(watches_[id], pass.reviewing && !watches_[id].stale);
  }
  pass.Count(differs_[0]);
  Flush(pass);
  for (const WatchId id : ending_) Free(id);
  ending_.clear();
}

void WatchEngine::ReviewStale(Pass& pass, bool large) {
  if (stale_.empty()) return;
  bool any_in_lanes = false;
  alone_.clear();
  for (const WatchId id : stale_) {
    Watch& watch = watches_[id];
    if (!watch.stale) continue;
    ++work_.reviews;
    // A cap's scope ends where the review finds that it is reached.
    if (watch.ranks) MarkForReindex(id);
    if (ScanForWatch(pass, watch)) {
      any_in_lanes |= large && (watch.suits_lanes() || watch.suits_ranking());
    } else {
      alone_.push_back(id);
    }
  }
  if (any_in_lanes) slot_map_.Advance(pass.world.tree(), row_changes_);
  for (WatchDiffer& differ : differs_) differ.UseLanes(any_in_lanes);
  ReviewRounds(pass);
  ReviewAlone(pass, alone_);
}

// Adds the watch to `rounds_`, unless it needs a descent of its own.
inline bool WatchEngine::ScanForWatch(Pass& pass, Watch& watch) {
  const bool round = watch.form != Watch::Form::kIrregular;
  // Only a descent can be stopped part way, as a reader's may have to be.
  if (pass.options.reader && (!round || watch.tests_others)) return false;
  const Tree& tree = pass.world.tree();
  const EntityExtras& extras = pass.world.extras();
  double radius = round ? watch.radius : kMaxMagnitude;
  if (watch.form == Watch::Form::kSight) radius = extras.sight(watch.anchor);
  const bool capped = watch.ranks && watch.cap > 0;
  Coordinates center;
  watch.guessing = capped && !HasManyPriorities(pass.world) && GuessRadius(watch) < radius / 2;
  if (watch.guessing) {
    const bool given = !watch.settings->distance_from.empty();
    if (given) watch.ReadOrigin(tree, center.data());
    rounds_.Add(watch, tree, given ? center.data() : nullptr, GuessRadius(watch), true);
    return true;
  }
  if (!round) return false;
  if (!watch.on_anchor) watch.ReadCenter(pass.world, center.data());
  // A figure's test allows for rounding, and so may select a little beyond its radius.
  if (watch.form == Watch::Form::kCircle) radius += Slack(radius + pass.extent);
  // In a crowd, a descent that the watch's tests prune does better.
  const bool prunes = capped || watch.tests_tags || watch.tests_others ||
                      (watch.tests_phase && extras.has_phases() && extras.phase(watch.anchor) != 0);
  rounds_.Add(watch, tree, watch.on_anchor ? nullptr : center.data(), radius, prunes);
  return true;
}

void WatchEngine::ReviewRounds(Pass& pass) {
  const auto review = [&](Watch& watch, double radius, const SphereScan::Found& found, int worker) {
    WatchDiffer& differ = differs_[worker];
    if (pass.Exhausted()) return false;
    differ.ReviewNear(watch, radius, found);
    if (watch.ranks && watch.budget > 0 && watch.holder == ticking_) {
      scorers_[worker].Score(watch, pass.scene, differ.measured());
    }
    if (differ.uncounted() > kMostUncounted) pass.Count(differ);
    return true;
  };
  rounds_.Run(pass.world, pass.sets, pass.pool, review);
  for (WatchDiffer& differ : differs_) pass.Count(differ);
}

uint64_t WatchEngine::PlaceInOrder(const Tree& tree, WatchId id) const {
  const Row anchor = watches_[id].anchor;
  return uint64_t{anchor == kNone ? kNone : tree.slot(anchor)} << 32 | id;
}

void WatchEngine::ReviewAlone(Pass& pass, std::span<const WatchId> ids) {
  order_.clear();
  for (const WatchId id : ids) order_.push_back(PlaceInOrder(pass.world.tree(), id));
  std::ranges::sort(order_);
  pass.pool.ParallelFor(order_.size(), kParallelSearches, [&](size_t i, size_t end, int worker) {
    WatchDiffer& differ = differs_[worker];
    for (; i < end && !pass.Exhausted(); ++i) {
      Watch& watch = watches_[static_cast<WatchId>(order_[i])];
      watch.members.Prefetch();
      differ.SearchAndReview(watch);
      pass.Count(differ);
    }
  });
  work_.searches += ids.size();
}

// Ends the watches with the most members until the world is within its limit.
absl::Status WatchEngine::EndLargest(Pass& pass) {
  size_t members = pass.members;
  if (members <= pass.options.limits.watch_members) return absl::OkStatus();
  found_.clear();
  for (WatchId id = 0; id < watches_.size(); ++id) found_.push_back(id);
  std::ranges::sort(found_, std::greater(), [this](WatchId id) {
    return std::pair(watches_[id].size(), watches_[id].key);
  });
  for (size_t i = 0; members > pass.options.limits.watch_members; ++i) {
    members -= watches_[found_[i]].size();
    End(found_[i]);
  }
  EndListed(pass);
  return TooMany(pass.options.limits.watch_members, "members");
}

void WatchEngine::Flush(Pass& pass) {
  for (WatchDiffer& differ : differs_) {
    work_.lines += differ.line_cache().TakeTested();
    Findings& findings = differ.findings();
    pass.sink(findings);
    MemoryGauge* const memory = pass.options.memory;
    if (findings.rows.size() > kManyEvents && memory != nullptr && memory->IsTight()) findings = {};
    findings.ClearRuns();
    findings.watches.clear();
  }
}

void WatchEngine::ListDue(const Snapshot& world, ThreadPool& pool,
                          absl::FunctionRef<bool(const Consumer*)> ticks, DueSink sink) {
  ticking_ = nullptr;
  scored_.assign(watches_.size(), false);
  for (const BudgetScorer& scorer : scorers_) {
    for (const BudgetScorer::Run& run : scorer.runs()) scored_[run.watch - watches_.data()] = true;
  }
  order_.clear();
  for (const WatchId id : budgeted_) {
    if (!scored_[id] && ticks(watches_[id].holder))
      order_.push_back(PlaceInOrder(world.tree(), id));
  }
  std::ranges::sort(order_);
  scorers_.resize(std::max<size_t>(scorers_.size(), pool.threads()));
  const Scene scene(world);
  pool.ParallelFor(order_.size(), kParallelScores, [&](size_t i, size_t end, int worker) {
    const auto watch_at = [&](size_t at) -> Watch& {
      return watches_[static_cast<WatchId>(order_[std::min(at, end - 1)])];
    };
    for (; i < end; ++i) {
      watch_at(i + 2).members.PrefetchExtras();
      watch_at(i + 1).members.Prefetch();
      scorers_[worker].Score(watch_at(i), scene);
    }
  });

  for (BudgetScorer& scorer : scorers_) {
    const std::span<const BudgetScorer::Run> runs = scorer.runs();
    const EntityId* next = scorer.ids();
    for (size_t i = 0; i < runs.size(); next += runs[i++].count) {
      const Watch* const soon = runs[std::min(i + kPrefetchDue, runs.size() - 1)].watch;
      FetchLine(soon);
      FetchLine(&soon->holder);
      // One that was scored in its review may since have ended at a limit.
      if (runs[i].watch->live && runs[i].count > 0) sink(*runs[i].watch, {next, runs[i].count});
    }
    scorer.Clear();
  }
}

// Small ticks, which cost the engine in proportion to what they wrote.

bool WatchEngine::IsSmall(size_t writes) const {
  return writes * kWriteCost <= size() * kWatchCost + members_;
}

// How far outside a cap's scope an entity of this priority may be kept.
double WatchEngine::ReachOfPriority(double priority) const {
  return priority > 1 ? std::min(priority * indexes_->widest_cap, 16 * kMaxMagnitude) : 0;
}

// Appends to `found_` the watches whose scopes the `i`th written entity was or is in.
void WatchEngine::FindTouched(const Snapshot& world, WatchIndex& index, size_t i) {
  const Tree& tree = world.tree();
  const int dimensions = tree.dimensions();
  const Touched& touched = changes_.touched()[i];
  const double* before = touched.old_row == kNone ? nullptr : changes_.before(i);
  const double old_reach = before == nullptr ? 0
                                             : before[dimensions] + touched.old_visible_range +
                                                   ReachOfPriority(touched.old_priority);
  Traits traits{touched.id};
  if (touched.row != kNone) {
    const Slot slot = tree.slot(touched.row);
    Coordinates center;
    tree.ReadCenter(slot, center.data());
    double reach = tree.radius(slot) + world.extras().visible_range(touched.row) +
                   ReachOfPriority(world.extras().priority(touched.row));
    if (before != nullptr) {
      const double step = std::sqrt(
          SumOfSquares(dimensions, [&](int axis) { return center[axis] - before[axis]; }));
      if (step <= kShortStep * index.usual_radius()) {
        reach = std::max(reach, old_reach + step);
        before = nullptr;
      }
    }
    index.FindNear(center.data(), reach, found_);
    traits.group = world.extras().group(touched.row);
  }
  if (before != nullptr) index.FindNear(before, old_reach, found_);

  using enum Scope::Key::Kind;
  index.FindKeyed({kId, touched.id}, found_);
  index.FindKeyed({kGroup, traits.group}, found_);
  if (const uint64_t left = row_changes_.TraitsBefore(traits).group; left != traits.group) {
    index.FindKeyed({kGroup, left}, found_);
  }
}

// Makes stale each watch whose fog has had a viewer written. Gives up, and returns false, if
// reviewing every watch would be cheaper.
bool WatchEngine::MakeViewedStale(Pass& pass) {
  WatchIndex& index = indexes_->viewers;
  if (index.empty() || changes_.touched().empty()) return true;
  found_.clear();
  for (size_t i = 0; i < changes_.touched().size(); ++i) {
    FindTouched(pass.world, index, i);
    if (found_.size() > MostLinks()) return false;
  }
  MakeFoundStale(index);
  return true;
}

// The same for each watch whose lines a change to the level may cross.
bool WatchEngine::MakeOccludedStale(Pass& pass) {
  WatchIndex& index = indexes_->lines;
  if (index.empty() || changes_.of_level().empty()) return true;
  const Tree& tree = pass.world.tree();
  const std::span<const double> ranges = pass.sets.BeaconRanges(pass.world);
  double priority = 1;
  pass.world.extras().prioritized().ForEach(EntityExtras::kRaised, [&](Row row) {
    priority = std::max(priority, pass.world.extras().priority(row));
  });
  const double reach =
      ReachOfPriority(priority) + std::max(tree.Extent()[2 * tree.dimensions() + 1], 0.0) +
      (ranges.empty() ? 0 : std::ranges::max(ranges.subspan(tree.root() * kLanes, kLanes)));
  found_.clear();
  for (const Box3& box : changes_.of_level()) {
    const double radius = Length(box.half()) + reach;
    if (radius + box.magnitude() > kMaxMagnitude || found_.size() > MostLinks()) return false;
    index.FindNear(box.center().data(), radius + Slack(radius + box.magnitude()), found_);
  }
  MakeFoundStale(index);
  return true;
}

// Makes stale the watches in `found_`, and those of the index that have no bound.
void WatchEngine::MakeFoundStale(const WatchIndex& index) {
  for (const WatchId id : index.everywhere()) found_.push_back(id);
  for (const WatchId id : found_) {
    if (watches_[id].live) MakeStale(id);
  }
}

size_t WatchEngine::MostLinks() const { return (size() * kWatchCost + members_) / kLinkCost; }

void WatchEngine::Link(WatchId id, const Touched& touched) {
  Watch& watch = watches_[id];
  if (watch.stale || !watch.live) return;
  if (watch.nearby == kNone) {
    linked_.push_back(id);
    watch.members.Prefetch();
  } else if (nearby_[watch.nearby].touched == &touched) {
    return;
  }
  nearby_.push_back({&touched, watch.nearby});
  watch.nearby = nearby_.size() - 1;
}

// Links each write to the watches that name it, or that it was or is near. Gives up, and returns
// false, if reviewing every watch would be cheaper.
bool WatchEngine::LinkNearby(Pass& pass) {
  const Tree& tree = pass.world.tree();
  found_.clear();
  found_ends_.clear();
  for (size_t i = 0; i < changes_.touched().size(); ++i) {
    const Touched& touched = changes_.touched()[i];
    const size_t first = found_.size();
    FindTouched(pass.world, indexes_->members, i);
    for (const WatchId id : indexes_->members.everywhere()) found_.push_back(id);
    ForEachWatchOf(touched.id, named_, [this](WatchId id) { found_.push_back(id); });
    if (found_.size() > MostLinks()) return false;
    // Linked only once all are found, by when the watches have reached the cache.
    for (const WatchId id : std::span(found_).subspan(first)) {
      __builtin_prefetch(&watches_[id]);
      __builtin_prefetch(&watches_[id].nearby);
    }
    found_ends_.push_back(found_.size());
  }
  for (size_t i = 0, next = 0; i < found_ends_.size(); ++i) {
    for (; next < found_ends_[i]; ++next) Link(found_[next], changes_.touched()[i]);
  }
  for (const WatchId id : linked_) {
    if (const Row anchor = watches_[id].anchor; anchor != kNone)
      tree.PrefetchCenter(tree.slot(anchor));
  }
  return true;
}

void WatchEngine::UpdateIndex(Pass& pass) {
  if (indexes_ == nullptr) {
    indexes_ = std::make_unique<Indexes>(space_);
    for (WatchId id = 0; id < watches_.size(); ++id) MarkForReindex(id);
  }
  WatchPredicate& predicate = differs_[0].predicate();
  Scope& members = indexes_->members_scope;
  Scope& viewers = indexes_->viewers_scope;
  Scope& lines = indexes_->lines_scope;
  for (const WatchId id : to_reindex_) {
    Watch& watch = watches_[id];
    watch.needs_reindex = false;
    members.Clear();
    viewers.Clear();
    lines.Clear();
    if (watch.live) {
      predicate.SetWatch(watch);
      predicate.FindScopes(members, viewers);
      if (watch.tests_lines) predicate.FindScopeOfLines(members, lines);
      if (watch.cutoff <= kMaxMagnitude) {
        const double radius = watch.cutoff + watch.margin;
        indexes_->widest_cap =
            std::max(indexes_->widest_cap, radius + Slack(radius + watch.margin));
      }
      ++work_.indexed;
    }
    indexes_->members.Put(id, members);
    if (!viewers.empty() || !indexes_->viewers.empty()) indexes_->viewers.Put(id, viewers);
    if (!lines.empty() || !indexes_->lines.empty()) indexes_->lines.Put(id, lines);
  }
  to_reindex_.clear();
  indexes_->members.Settle(pass.pool);
  indexes_->viewers.Settle(pass.pool);
  indexes_->lines.Settle(pass.pool);
}

// Patches each linked watch, and makes stale those that a patch cannot settle.
void WatchEngine::PatchLinked(Pass& pass) {
  written_.resize(differs_.size());
  pass.pool.ParallelFor(
      linked_.size(), kParallelPatches, [&](size_t begin, size_t end, int worker) {
        Buffer<const Touched*>& written = written_[worker];
        for (const WatchId id : std::span(linked_).subspan(begin, end - begin)) {
          Watch& watch = watches_[id];
          watch.stale = pass.stop.Poll();
          if (watch.stale) continue;
          written.clear();
          for (uint32_t link = watch.nearby; link != kNone; link = nearby_[link].earlier) {
            written.push_back(nearby_[link].touched);
          }
          watch.stale = !differs_[worker].Patch(watch, written);
        }
        pass.Count(differs_[worker]);
      });
  for (const WatchId id : linked_) {
    if (watches_[id].stale) stale_.push_back(id);
  }
  work_.patches += nearby_.size();
}

// Adding, changing and ending watches.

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
  watch.budget = ValueOrZero(watches.budget, row);
  if (watch.budget > 0) budgeted_.insert(id);
  watch.lenient = given.lenient || watch.margin > 0;
  // Under new settings the old cutoff is only a guess.
  watch.cutoff =
      watch.cap == 0 ? std::numeric_limits<double>::infinity() : std::max(watch.cutoff, 0.0);
  watch.has_stay = given.stay.has_value();
  watch.ranks = watch.cap > 0 || watch.budget > 0 || !given.bands.empty();
  watch.names = !given.always(row).empty();
  watch.tests_lines = given.tests_lines;
  watch.lines = given.tests_lines ? std::make_unique<KnownLines>() : nullptr;
  testing_lines_ += given.tests_lines ? 1 : 0;
  CopyRound(watch);
  watch.changed = true;
  MakeStale(id);

  if (watch.anchored) anchors_.emplace(watch.anchor_id, id);
  for (const EntityId named : given.always(row)) named_.emplace(named, id);
}

void WatchEngine::End(WatchId id) {
  if (!watches_[id].ending) ending_.push_back(id);
  watches_[id].ending = true;
}

void WatchEngine::SetLocated(WatchId id, bool located) {
  Watch& watch = watches_[id];
  if (watch.located == located) return;
  watch.located = located;
  located ? ++located_ : --located_;
}

void WatchEngine::List(const Watch& watch, const Snapshot& world, Buffer<EventRow>& rows) const {
  const size_t first = rows.size();
  const auto list = [&](Row row, uint8_t band) {
    rows.push_back(
        {world.id(row), row, row_changes_.generation(row), Change::kEntered, band, 0, true});
  };
  const MemberList& members = watch.members;
  for (size_t i = 0; i < members.size(); ++i) list(members.rows()[i], members.note(i).band);
  slot_map_.ForEachRow(watch.lanes, watch.edition, [&](Row row) { list(row, 0); });
  std::ranges::sort(std::span(rows).subspan(first), {}, &EventRow::id);
}

void WatchEngine::MakeStale(WatchId id) {
  if (!std::exchange(watches_[id].stale, true)) stale_.push_back(id);
  MarkForReindex(id);
}

void WatchEngine::MarkForReindex(WatchId id) {
  if (indexes_ == nullptr || watches_[id].needs_reindex) return;
  watches_[id].needs_reindex = true;
  to_reindex_.push_back(id);
}

void WatchEngine::ForgetSettings(WatchId id) {
  const Watch& watch = watches_[id];
  if (watch.tests_lines && --testing_lines_ == 0) line_changes_ = {};
  if (watch.budget > 0) budgeted_.erase(id);
  if (watch.anchored) anchors_.erase({watch.anchor_id, id});
  for (const EntityId named : watch.settings->always(watch.question)) {
    named_.erase({named, id});
  }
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
