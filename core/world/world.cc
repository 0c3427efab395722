#include "core/world/world.h"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <random>
#include <span>
#include <utility>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/status/statusor.h"
#include "core/base/checks.h"
#include "core/level/editor.h"
#include "core/world/admission.h"
#include "core/world/rewinder.h"
#include "core/world/snapshot.h"
#include "core/world/timeline.h"

namespace ambit::core {
namespace {

// A spare that has not been needed for this many ticks is freed.
constexpr uint64_t kSpareLifetime = 256;

// History keeps the version before a tick whole if the tick has a row for one in this many
// entities.
constexpr size_t kEntitiesPerUndoneRow = 8;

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

struct World::Held {
  Dating dating;
  uint64_t epoch;
  std::shared_ptr<const Undo> undo;  // Of the tick that made it; null if the one before is whole.
  const Copy* whole = nullptr;       // It counts as a reader.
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
      rewinder_(std::make_unique<Rewinder>(settings)),
      latest_(&copies_.emplace_back(settings)) {}

World::~World() {
  if (companion_ != nullptr) companion_->OnDestroyed();
}

World::Summary World::Summarize() {
  const View view = Read();
  const std::lock_guard lock(mutex_);
  return {view->version(), view->tree().size(), companion_ == nullptr ? 0 : companion_->watches(),
          view->level()->size()};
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

absl::StatusOr<World::Past> World::Recall(const View& present, const Moment& moment,
                                          ThreadPool& pool) {
  constexpr size_t kUsualHistory = 64;
  const uint64_t epoch = present.copy_->epoch;
  absl::InlinedVector<Dating, kUsualHistory> datings;
  absl::InlinedVector<const Held*, kUsualHistory> versions;
  std::unique_lock lock(mutex_);
  for (const Held& held : held_) {
    if (held.epoch != epoch || held.dating.version > present->version()) continue;
    datings.push_back(held.dating);
    versions.push_back(&held);
  }
  const Held unheld{{present->version(), present->clock()}, epoch};
  if (versions.empty()) {
    datings.push_back(unheld.dating);
    versions.push_back(&unheld);
  }
  const absl::StatusOr<Interval> interval = FindInterval(datings, moment);
  AMBIT_RETURN_IF_ERROR(interval.status());

  // Each end is made from the first whole version at or after it, by the run that leads there.
  struct Source {
    size_t first;
    size_t last;
    View whole;
  };
  const auto source_of = [&](size_t index) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    size_t first = index;
    size_t last = index;
    while (last + 1 < versions.size() && versions[last]->whole == nullptr) ++last;
    while (last > index && first > 0 && versions[first]->undo != nullptr) --first;
    const bool is_present = last + 1 == versions.size();
    return Source{first, last, Pin(is_present ? *present.copy_ : *versions[last]->whole)};
  };
  // Nothing may throw between making a view and unlocking, since letting go of it takes the lock.
  std::vector<std::shared_ptr<const Undo>> undos;
  undos.reserve(versions.size());
  Source earlier = source_of(interval->earlier);
  Source later = source_of(interval->later);
  if (earlier.last != interval->earlier || interval->fraction > 0) {
    for (const Held* held : versions) undos.push_back(held->undo);
  }
  lock.unlock();

  const auto make = [&](size_t index, Source& source) {
    const size_t first = source.first;
    const size_t last = source.last;
    const auto view = std::make_shared<View>(std::move(source.whole));
    if (index == last) return std::shared_ptr<const Snapshot>(view, &**view);
    const Rewinder::Run run{epoch, std::span(datings).subspan(first, last + 1 - first),
                            std::span(undos).subspan(first, last + 1 - first), **view};
    return rewinder_->Make(run, datings[index].version, present->version(), pool);
  };
  if (interval->fraction == 0) return Past{make(interval->earlier, earlier)};
  // The later comes first, since the earlier is then quick to make from it.
  Past past{.later = make(interval->later, later), .fraction = interval->fraction};
  past.earlier = make(interval->earlier, earlier);
  past.travel = past.earlier->TravelTo(
      *past.later,
      std::span(undos).subspan(interval->earlier + 1, interval->later - interval->earlier));
  return past;
}

absl::StatusOr<World::Commit> World::Write(const Writes& writes, Stamp stamp, const Limits& limits,
                                           ThreadPool& pool, UnknownIds& unknown, Changes* changes,
                                           const EditedLevel* level) {
  const std::lock_guard writing(writer_mutex_);
  if (writers_.HasApplied(stamp)) return Commit{Read(), true};
  std::optional<TrackSet> tracks;
  AMBIT_RETURN_IF_ERROR(CheckAdmission(latest_->snapshot, writes, limits, tracks));
  absl::StatusOr<EditedLevel> edited = EditedLevel{.level = latest_->snapshot.level()};
  if (level == nullptr && !writes.level.empty())
    edited = EditLevel(*edited->level, writes.level, limits);
  AMBIT_RETURN_IF_ERROR(edited.status());
  if (level == nullptr) level = &*edited;
  unknown.obstacles.insert(unknown.obstacles.end(), level->unknown.begin(), level->unknown.end());

  if (blank_ == nullptr) blank_ = std::make_unique<Snapshot>(settings_);
  std::list<Held> held = PrepareHistory(writes, pool);
  Copy& copy = ClaimCopy();
  try {
    if (&copy != latest_) CatchUp(copy.snapshot, pool);
    copy.snapshot.Apply(writes, *workspace_, pool, unknown, changes, std::move(tracks));
    copy.snapshot.set_level(level->level);
    if (changes != nullptr) changes->NoteLevel(level->changed);
    Remember(writes, copy.snapshot);
    writers_.Record(stamp);
  } catch (const std::bad_alloc&) {
    Abandon(copy, held);
    throw;
  }
  View view = Publish(copy, held);
  if (settings_.history > 0) rewinder_->Trim(view->version(), CountUndos());
  return Commit{std::move(view), false};
}

// Sees that the latest version will outlast the writes, whole or as an undo. Returns the entry of
// the next, if the world keeps history.
std::list<World::Held> World::PrepareHistory(const Writes& writes, ThreadPool& pool) {
  if (settings_.history == 0) return {};
  std::list<Held> next(1);
  const Snapshot& latest = latest_->snapshot;
  if (Undo::Covers(writes) && writes.rows() * kEntitiesPerUndoneRow < latest.tree().size()) {
    next.back().undo = std::make_shared<Undo>(latest.Record(writes, pool));
    return next;
  }
  const std::lock_guard lock(mutex_);
  if (!held_.empty() && held_.back().whole == nullptr) {
    held_.back().whole = latest_;
    ++latest_->readers;
  }
  return next;
}

size_t World::CountUndos() {
  const std::lock_guard lock(mutex_);
  return std::ranges::count_if(held_, [](const Held& each) { return each.undo != nullptr; });
}

std::span<const Row> World::MovedRows() {
  const std::lock_guard writing(writer_mutex_);
  return workspace_->moves.Rows();
}

// Disposes of a half-written copy, without needing memory to do so.
void World::Abandon(Copy& copy, std::list<Held>& held) {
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
  for (Held& each : held) each.undo = nullptr;
  Publish(copy, held);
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
  recent_.emplace_back(writes).level = {};
  recent_rows_ += recent_.back().rows();
  while (recent_rows_ > most_rows || recent_.size() > SpareLifetime()) {
    recent_rows_ -= recent_.front().rows();
    recent_.pop_front();
  }
}

World::View World::Publish(Copy& copy, std::list<Held>& held) {
  std::list<Copy> unneeded;  // Freed after the lock is released.
  const std::lock_guard lock(mutex_);
  latest_ = &copy;
  copy.epoch = epoch_;
  copy.being_written = false;
  if (!held.empty()) {
    held.back().dating = {copy.snapshot.version(), copy.snapshot.clock()};
    held.back().epoch = copy.epoch;
    held_.splice(held_.end(), held);
    while (held_.size() > settings_.history + 1 || held_.front().epoch != copy.epoch) {
      if (held_.front().whole != nullptr) --held_.front().whole->readers;
      held.splice(held.end(), held_, held_.begin());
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
