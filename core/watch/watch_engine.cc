#include "core/watch/watch_engine.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <utility>

#include "absl/strings/str_cat.h"
#include "core/watch/memory_gauge.h"

namespace ambit::core {
namespace {

constexpr size_t kParallelSearches = 128;
// Larger watches are reviewed and counted one by one, so that a limit is not passed by far.
constexpr size_t kMostRowsQueued = 4096;

// About how large a disc holds `count` entities, if they are spread evenly over a plane.
double RadiusHolding(const Tree& tree, size_t count) {
  if (tree.size() <= count) return std::numeric_limits<double>::infinity();
  const Bounds extent = tree.Extent();
  double side = 0;
  for (int axis = 0; axis < tree.dimensions(); ++axis) {
    side = std::max(side, extent[tree.dimensions() + 1 + axis] - extent[axis]);
  }
  return side * std::sqrt(static_cast<double>(count) / static_cast<double>(tree.size())) / 2;
}

absl::Status TooMany(size_t limit, const char* unit) {
  return absl::ResourceExhaustedError(absl::StrCat(
      "watches: some were ended, since the world would pass the limit of ", limit, " ", unit));
}

}  // namespace

void WatchEngine::Pass::CheckMemory() {
  // What a new member has yet to cost: its events, and at worst those of its watch ending too.
  constexpr ptrdiff_t kBytesToReport = 128;
  checked_to = members | kCheckMask;
  const ptrdiff_t bytes = (members - first_members) * kBytesToReport;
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
  if (!written && due_.empty() && ending_.empty()) return absl::OkStatus();
  Pass pass(world, pool, options, sink, members_, out_of_time);
  if (options.memory != nullptr && options.memory->IsTight()) pass.checked_to = pass.first_members;
  differs_.resize(pool.threads());
  for (WatchDiffer& differ : differs_) {
    differ.Start(pass.scene, pass.sets, row_changes_, options.kernel);
  }

  const bool small = written && !changes_.everything() && IsSmall(changes_.touched().size());
  if (small) {
    MakeDependentsDue();
  } else if (written) {
    MakeAllDue();
  }
  FindAnchors(world);
  EndListed(pass);
  if (small) {
    UpdateIndex(pass);
    LinkNearby(pass) ? PatchLinked(pass) : MakeAllDue();
    for (const WatchId id : linked_) watches_[id].nearby = kNone;
    linked_.clear();
    nearby_.clear();
  }
  ReviewDue(pass);
  Flush(pass);
  absl::Status overrun = pass.Exhaustion();
  // Work that was cut short may have left any of them wrong.
  const bool late = out_of_time && out_of_time();
  if (late)
    overrun = absl::ResourceExhaustedError(
        "watches: some were ended, since they would pass the limit of time");
  if (late && written) MakeAllDue();
  if (!overrun.ok()) {
    for (const WatchId id : due_) {
      if (watches_[id].due || (late && watches_[id].live)) End(id);
    }
    EndListed(pass);
  }
  due_.clear();
  earlier_settings_.clear();
  overrun.Update(EndLargest(pass));
  members_ = pass.members;
  return overrun;
}

void WatchEngine::MakeAllDue() {
  index_ = nullptr;
  for (const WatchId id : to_reindex_) watches_[id].needs_reindex = false;
  to_reindex_.clear();
  due_.clear();
  for (WatchId id = 0; id < watches_.size(); ++id) {
    Watch& watch = watches_[id];
    watch.due = watch.live;
    if (watch.live) due_.push_back(id);
  }
}

// Ends each due watch whose anchor does not exist.
void WatchEngine::FindAnchors(const Snapshot& world) {
  for (const WatchId id : due_) {
    Watch& watch = watches_[id];
    if (!watch.anchored || (watch.anchor != kNone && !row_changes_.departed(watch.anchor)))
      continue;
    watch.anchor = world.FindRow(watch.anchor_id);
    if (watch.anchor == kNone) End(id);
  }
}

void WatchEngine::EndListed(Pass& pass) {
  if (ending_.empty()) return;
  for (const WatchId id : ending_) differs_[0].End(watches_[id]);
  pass.Count(differs_[0], 0);
  Flush(pass);
  for (const WatchId id : ending_) Free(id);
  ending_.clear();
}

void WatchEngine::ReviewDue(Pass& pass) {
  if (due_.empty()) return;
  const double widest = RadiusHolding(pass.world.tree(), kMostToFilter);
  const bool has_phases = pass.world.extras().has_phases();
  for (Buffer<WatchId>& ids : by_form_) ids.clear();
  for (const WatchId id : due_) {
    const Watch& watch = watches_[id];
    if (!watch.due) continue;
    const bool filters =
        watch.tests_tags || watch.tests_others || (watch.tests_phase && has_phases);
    const bool wasteful = watch.wasteful || (watch.has_sphere() && watch.radius > widest);
    // Only a descent of its own can be stopped part way, as a reader's may have to be.
    const bool alone = (filters && wasteful) || (watch.tests_others && pass.options.reader);
    by_form_[static_cast<size_t>(alone ? Watch::Form::kIrregular : watch.form)].push_back(id);
    ++work_.reviews;
  }
  for (size_t form = 0; form + 1 < by_form_.size(); ++form) ReviewRounds(pass, by_form_[form]);
  ReviewAlone(pass, by_form_.back());
}

void WatchEngine::ReviewRounds(Pass& pass, std::span<const WatchId> ids) {
  if (ids.empty()) return;
  queues_.resize(differs_.size());
  const auto review = [&](std::span<const Question> questions, std::span<Row> rows,
                          std::span<const size_t> ends, int worker) {
    if (pass.Exhausted()) return;
    if (rows.size() > kMostRowsQueued) {
      for (size_t i = 0, begin = 0; i < questions.size() && !pass.Exhausted(); begin = ends[i++]) {
        const std::span<Row> found = rows.subspan(begin, ends[i] - begin);
        differs_[worker].ReviewRound(watches_[ids[questions[i].index]], found);
        pass.Count(differs_[worker], found.size());
      }
      return;
    }
    RoundQueue& queue = queues_[worker];
    for (const Question question : questions) queue.Add(watches_[ids[question.index]]);
    queue.Advance(rows, ends, differs_[worker]);
    pass.Count(differs_[worker], rows.size());
  };
  rounds_.Run({pass.scene, pass.sets, pass.pool, pass.options}, watches_, ids, review,
              [&pass] { return pass.stop.Poll() || pass.Exhausted(); });
  for (size_t worker = 0; worker < queues_.size(); ++worker) {
    queues_[worker].Finish(differs_[worker]);
    pass.Count(differs_[worker], 0);
  }
}

void WatchEngine::ReviewAlone(Pass& pass, std::span<const WatchId> ids) {
  // Neighbours in the tree's order find its nodes in cache.
  const Tree& tree = pass.world.tree();
  order_.clear();
  for (const WatchId id : ids) {
    const Row anchor = watches_[id].anchor;
    order_.push_back(uint64_t{anchor == kNone ? kNone : tree.slot(anchor)} << 32 | id);
  }
  std::ranges::sort(order_);
  pass.pool.ParallelFor(order_.size(), kParallelSearches, [&](size_t i, size_t end, int worker) {
    WatchDiffer& differ = differs_[worker];
    for (; i < end && !pass.Exhausted(); ++i) {
      Watch& watch = watches_[static_cast<WatchId>(order_[i])];
      watch.members.Prefetch();
      pass.Count(differ, differ.SearchAndReview(watch));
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
    return std::pair(watches_[id].members.size(), watches_[id].key);
  });
  for (size_t i = 0; members > pass.options.limits.watch_members; ++i) {
    members -= watches_[found_[i]].members.size();
    End(found_[i]);
  }
  EndListed(pass);
  return TooMany(pass.options.limits.watch_members, "members");
}

void WatchEngine::Flush(Pass& pass) {
  for (WatchDiffer& differ : differs_) {
    Findings& findings = differ.findings();
    pass.sink(findings);
    MemoryGauge* const memory = pass.options.memory;
    if (findings.rows.size() > kMostRowsQueued && memory != nullptr && memory->IsTight())
      findings = {};
    findings.ClearRuns();
    findings.watches.clear();
  }
}

}  // namespace ambit::core
