#include "core/world/world.h"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <random>
#include <span>
#include <string>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "core/base/checks.h"
#include "core/world/admission.h"
#include "core/world/snapshot.h"

namespace ambit::core {
namespace {

// A moment, as a fraction of the way from one held version to another. They are the same version if
// the fraction is 0.
struct Interval {
  size_t earlier = 0;
  size_t later = 0;
  double fraction = 0;
};

using Held = std::span<const Snapshot* const>;

std::string Text(uint64_t number) { return absl::StrCat(number); }
std::string Text(double number) { return RealText(number); }

// `key` gives a version's value of the field, if it has one.
template <typename T, typename Key>
absl::Status NotHeld(const char* field, T wanted, Held held, Key key) {
  std::optional<std::pair<T, T>> range;
  for (const Snapshot* snapshot : held) {
    const std::optional<T> value = key(*snapshot);
    if (!value) continue;
    range = range ? std::pair(std::min(range->first, *value), std::max(range->second, *value))
                  : std::pair(*value, *value);
  }
  const bool skipped = range && range->first < wanted && wanted < range->second;
  return absl::OutOfRangeError(absl::StrCat(
      "moment.", field, ": ", Text(wanted), skipped ? " was given by no tick" : " is not held",
      "; the world holds ",
      range ? absl::StrCat(field, "s ", Text(range->first), " to ", Text(range->second))
            : absl::StrCat("no tick that gave a ", field)));
}

template <typename Key>
absl::StatusOr<Interval> LocateLast(const char* field, uint64_t wanted, Held held, Key key) {
  for (size_t i = held.size(); i-- > 0;) {
    if (key(*held[i]) == wanted) return Interval{i, i};
  }
  return NotHeld(field, wanted, held, key);
}

absl::StatusOr<Interval> LocateTime(double wanted, Held held) {
  const auto time_of = [](const Snapshot& snapshot) { return snapshot.clock().time; };
  // Of several versions with one time, as when there are several writers, the last stands for it.
  std::optional<std::pair<size_t, double>> after;
  for (size_t i = held.size(); i-- > 0;) {
    const std::optional<double> time = time_of(*held[i]);
    if (!time || (after && *time == after->second)) continue;
    // The game's clock was set back after this, so the earlier times belong to another run.
    if (after && *time > after->second)
      return NotHeld("time", wanted, held.subspan(i + 1), time_of);
    if (*time == wanted) return Interval{i, i};
    if (*time < wanted && after && wanted < after->second) {
      return Interval{i, after->first, (wanted - *time) / (after->second - *time)};
    }
    after = {i, *time};
  }
  return NotHeld("time", wanted, held, time_of);
}

// Finds a past moment among versions, which are given oldest first.
absl::StatusOr<Interval> FindInterval(Held held, const Moment& moment) {
  if (moment.past == Moment::Past::kTime) return LocateTime(moment.time, held);
  if (moment.past == Moment::Past::kFrame) {
    return LocateLast("frame", moment.number, held,
                      [](const Snapshot& snapshot) { return snapshot.clock().frame; });
  }
  return LocateLast("version", moment.number, held,
                    [](const Snapshot& snapshot) { return snapshot.version(); });
}

// A spare that has not been needed for this many ticks is freed.
constexpr uint64_t kSpareLifetime = 256;

// Replaying one row costs about as much as copying this many entities.
constexpr size_t kCopiesPerReplayedRow = 16;

}  // namespace

uint64_t NewEpoch() {
  std::random_device entropy;
  return std::uniform_int_distribution<uint64_t>(1)(entropy);
}

struct World::Copy {
  explicit Copy(const WorldSettings& settings) : snapshot(settings) {}

  Snapshot snapshot;
  uint64_t epoch = 0;
  mutable int readers = 0;
  bool being_written = false;
};

void World::Release::operator()(const Copy* copy) const {
  const std::lock_guard lock(world->mutex_);
  --copy->readers;
}

const Snapshot& World::View::operator*() const { return copy_->snapshot; }

World::World(WorldSettings settings)
    : settings_(settings),
      epoch_(NewEpoch()),
      workspace_(std::make_unique<WriteWorkspace>()),
      latest_(&copies_.emplace_back(settings)) {}

World::~World() {
  if (companion_ != nullptr) companion_->OnDestroyed();
}

World::Summary World::Summarize() {
  const View view = Read();
  const std::lock_guard lock(mutex_);
  return {view->version(), view->tree().size(), companion_ == nullptr ? 0 : companion_->watches()};
}

const std::shared_ptr<World::Companion>& World::companion(
    std::shared_ptr<Companion> (*make)(World& world)) {
  std::unique_lock lock(mutex_);
  if (companion_ != nullptr) return companion_;
  companion_ = make(*this);
  const bool deleted = deleted_;
  lock.unlock();
  if (deleted) companion_->OnDeleted();
  return companion_;
}

void World::MarkDeleted() {
  std::unique_lock lock(mutex_);
  deleted_ = true;
  Companion* companion = companion_.get();
  lock.unlock();
  if (companion != nullptr) companion->OnDeleted();
}

std::vector<BodyDefinition> World::Bodies() {
  const View view = Read();
  std::vector<BodyDefinition> bodies;
  for (const Body* body : view->extras().ListBodies()) {
    bodies.push_back({body->name(),
                      {body->centers().begin(), body->centers().end()},
                      {body->radii().begin(), body->radii().end()}});
  }
  return bodies;
}

World::View World::Read() {
  std::unique_lock lock(mutex_);
  const Copy* copy = latest_;
  // Counted before the wait, so that the next writer goes elsewhere and cannot starve this reader.
  ++copy->readers;
  written_.wait(lock, [copy] { return !copy->being_written; });
  return {this, copy};
}

absl::StatusOr<World::Past> World::Recall(const View& present, const Moment& moment) {
  const std::lock_guard lock(mutex_);
  absl::InlinedVector<const Copy*, 64> copies;
  for (const Copy* copy : held_) {
    if (copy->epoch == present.copy_->epoch && copy->snapshot.version() < present->version()) {
      copies.push_back(copy);
    }
  }
  copies.push_back(present.copy_.get());
  absl::InlinedVector<const Snapshot*, 64> versions;
  for (const Copy* copy : copies) versions.push_back(&copy->snapshot);

  const absl::StatusOr<Interval> interval = FindInterval(versions, moment);
  AMBIT_RETURN_IF_ERROR(interval.status());
  return Past{Pin(*copies[interval->earlier]), Pin(*copies[interval->later]), interval->fraction};
}

absl::StatusOr<World::Commit> World::Write(const Writes& writes, Stamp stamp, const Limits& limits,
                                           ThreadPool& pool, UnknownIds& unknown,
                                           Changes* changes) {
  const std::lock_guard writing(writer_mutex_);
  if (writers_.HasApplied(stamp)) return Commit{Read(), true};
  std::optional<TrackSet> tracks;
  AMBIT_RETURN_IF_ERROR(CheckAdmission(latest_->snapshot, writes, limits, tracks));

  if (blank_ == nullptr) blank_ = std::make_unique<Snapshot>(settings_);
  Copy& copy = ClaimCopy();
  try {
    if (&copy != latest_) CatchUp(copy.snapshot, pool);
    copy.snapshot.Apply(writes, *workspace_, pool, unknown, changes, std::move(tracks));
    Remember(writes, copy.snapshot);
    writers_.Record(stamp);
  } catch (const std::bad_alloc&) {
    Abandon(copy);
    throw;
  }
  return Commit{Publish(copy), false};
}

std::span<const Row> World::MovedRows() {
  const std::lock_guard writing(writer_mutex_);
  return workspace_->moves.Rows();
}

// Disposes of a half-written copy, without needing memory to do so.
void World::Abandon(Copy& copy) {
  recent_.clear();
  recent_rows_ = 0;
  if (&copy != latest_) {
    copies_.remove_if([&copy](const Copy& other) { return &other == &copy; });
    return;
  }
  copy.snapshot = std::move(*blank_);
  blank_ = nullptr;
  writers_ = {};
  epoch_ = NewEpoch();
  Publish(copy);
}

// Returns a copy that nobody is reading: the latest if possible, and otherwise the newest spare.
World::Copy& World::ClaimCopy() {
  const std::lock_guard lock(mutex_);
  Copy* best = nullptr;
  for (Copy& copy : copies_) {
    if (copy.readers > 0 || (&copy != latest_ && copy.epoch != epoch_)) continue;
    if (best == nullptr || copy.snapshot.version() > best->snapshot.version()) best = &copy;
  }
  if (best == nullptr) best = &copies_.emplace_back(settings_);
  best->being_written = true;
  return *best;
}

void World::CatchUp(Snapshot& spare, ThreadPool& pool) {
  const size_t missed = latest_->snapshot.version() - spare.version();
  if (missed > recent_.size()) {
    spare = latest_->snapshot;
    return;
  }
  UnknownIds ignored;
  for (size_t i = recent_.size() - missed; i < recent_.size(); ++i) {
    spare.Apply(recent_[i], *workspace_, pool, ignored);
  }
}

void World::Remember(const Writes& writes, const Snapshot& result) {
  const size_t most_rows = copies_.size() > 1 ? result.tree().size() / kCopiesPerReplayedRow : 0;
  if (writes.rows() > most_rows) {
    recent_.clear();
    recent_rows_ = 0;
    return;
  }
  recent_.push_back(writes);
  recent_rows_ += writes.rows();
  while (recent_rows_ > most_rows || recent_.size() > SpareLifetime()) {
    recent_rows_ -= recent_.front().rows();
    recent_.pop_front();
  }
}

World::View World::Publish(Copy& copy) {
  std::list<Copy> unneeded;  // Freed after the lock is released.
  const std::lock_guard lock(mutex_);
  latest_ = &copy;
  copy.epoch = epoch_;
  copy.being_written = false;
  if (settings_.history > 0) {
    ++copy.readers;
    held_.push_back(&copy);
    while (held_.size() > settings_.history + 1 || held_.front()->epoch != copy.epoch) {
      --held_.front()->readers;
      held_.pop_front();
    }
  }
  View view = Pin(copy);
  for (auto next = copies_.begin(); next != copies_.end();) {
    const auto spare = next++;
    const bool stale = spare->epoch != copy.epoch ||
                       spare->snapshot.version() + SpareLifetime() < copy.snapshot.version();
    if (stale && spare->readers == 0) unneeded.splice(unneeded.end(), copies_, spare);
  }
  written_.notify_all();
  return view;
}

World::View World::Pin(const Copy& copy) {
  ++copy.readers;
  return {this, &copy};
}

uint64_t World::SpareLifetime() const { return settings_.history + kSpareLifetime; }

}  // namespace ambit::core
