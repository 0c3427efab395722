#include "core/collision/pair_runner.h"

#include <algorithm>
#include <bit>
#include <cassert>
#include <cstddef>
#include <numeric>
#include <span>
#include <variant>

#include "core/body/solid.h"
#include "core/collision/pair_collector.h"
#include "core/collision/pair_join.h"
#include "core/query/batch/question_loop.h"

namespace ambit::core {

struct TouchingPair {
  IdPair ids;
  SlotPair slots;  // In the same order.
  double time;
};

// Puts what a join found in order of ids. Reusing the object reuses its memory.
class PairSorter {
 public:
  // Returns as many of the first pairs as the query's limit keeps, or none if the job is cancelled.
  // They last until the next call.
  std::span<const TouchingPair> Run(const Job& job, std::span<const PairCollector> collectors);

 private:
  Buffer<TouchingPair> pairs_;
  Buffer<size_t> bucket_ends_;
};

namespace {

// Room for this many pairs is not worth giving back.
constexpr size_t kSparePairs = 1024;

// Keeps the buckets' counters in cache.
constexpr int kMostBucketBits = 14;

constexpr size_t kPairsPerPoll = 1 << 16;

// Takes the highest bits in which some ids differ. Ids often have a type in their top bits and a
// serial number below, so it skips the gap after the first run of such bits.
class LeadingBits {
 public:
  LeadingBits(uint64_t differing, int bits) {
    const int top = std::bit_width(differing);
    const int run = std::min(top == 0 ? 0 : std::countl_one(differing << (64 - top)), bits);
    high_shift_ = top - run;
    high_mask_ = (uint64_t{1} << run) - 1;
    low_bits_ = bits - run;
    const uint64_t rest = differing & ((uint64_t{1} << high_shift_) - 1);
    low_shift_ = std::max<int>(std::bit_width(rest), low_bits_) - low_bits_;
    low_mask_ = rest >> low_shift_;
  }

  size_t operator()(EntityId id) const {
    return (id >> high_shift_ & high_mask_) << low_bits_ | (id >> low_shift_ & low_mask_);
  }

 private:
  int high_shift_;
  int low_shift_;
  int low_bits_;
  uint64_t high_mask_;
  uint64_t low_mask_;
};

// Calls `visit` with each pair. Returns false if it was cancelled first.
template <typename Visit>
bool ForEachPair(const Job& job, std::span<const PairCollector> collectors, Visit visit) {
  const EntityId* ids = job.scene.tree().leaves().ids();
  for (const PairCollector& collector : collectors) {
    for (size_t i = 0; i < collector.pairs().size(); ++i) {
      if (i % kPairsPerPoll == 0 && job.stop.Poll()) return false;
      auto [slot, other_slot] = collector.pairs()[i];
      if (ids[other_slot] < ids[slot]) std::swap(slot, other_slot);
      visit(TouchingPair{{ids[slot], ids[other_slot]}, {slot, other_slot}, collector.time(i)});
    }
  }
  return true;
}

// Halves a long run until its pieces are short enough to sort between two polls.
void Sort(std::span<TouchingPair> pairs, StopToken& stop) {
  if (pairs.size() <= kPairsPerPoll) {
    std::ranges::sort(pairs, {}, &TouchingPair::ids);
  } else if (!stop.Poll()) {
    const size_t half = pairs.size() / 2;
    std::ranges::nth_element(pairs, pairs.begin() + half, {}, &TouchingPair::ids);
    Sort(pairs.first(half), stop);
    Sort(pairs.subspan(half), stop);
  }
}

// Calls `begun` with each pair that is new and `ended` with each that is gone, all in order of ids.
template <typename Begun, typename Ended>
void ForEachChange(std::span<const IdPair> before, std::span<const TouchingPair> now, Begun begun,
                   Ended ended) {
  auto old = before.begin();
  for (const TouchingPair& pair : now) {
    while (old != before.end() && *old < pair.ids) ended(*old++);
    if (old != before.end() && *old == pair.ids) {
      ++old;
    } else {
      begun(pair);
    }
  }
  while (old != before.end()) ended(*old++);
}

// Appends rows, with the columns that the question asks for.
struct RowWriter {
  void Touching(const TouchingPair& pair) const {
    Append(pair.ids, pair.time, /*begun=*/true);
    // Contacts between bodies can be slow. The rows of a cancelled query are thrown away.
    if (!job.query.fields.contacts || job.stop.Poll()) return;
    writer.Append(DeepestContact(SolidAt(pair.slots.slot, pair.time),
                                 SolidAt(pair.slots.other_slot, pair.time)));
  }

  void Ended(IdPair ids) const {
    Append(ids, 0, /*begun=*/false);
    if (job.query.fields.contacts) writer.Append(Contact{});
  }

  void Append(IdPair ids, double time, bool begun) const {
    AnswerColumns& columns = writer.columns();
    columns.ids.push_back(ids.id);
    columns.other_ids.push_back(ids.other_id);
    if (pairs.seconds) columns.times.push_back(time);
    if (pairs.standing != 0) columns.begun.push_back(begun);
  }

  Solid SolidAt(Slot slot, double time) const {
    Solid solid = job.scene.SolidAt(slot);
    if (time == 0) return solid;
    const double* velocity = velocities->values(slot);
    for (int axis = 0; axis < solid.dimensions; ++axis) {
      solid.center[axis] += velocity[axis * kLanes] * time;
    }
    return solid;
  }

  const Job& job;
  const Pairs& pairs;
  const Motion* velocities;
  AnswerWriter& writer;
};

}  // namespace

StandingPairs::Report StandingPairs::Last(uint64_t key, uint64_t epoch) const {
  const auto entry = std::ranges::find(entries_, key, &Entry::key);
  if (entry == entries_.end() || entry->epoch != epoch) return {};
  return {entry->number, entry->pairs};
}

void StandingPairs::Remember(uint64_t key, uint64_t epoch, Report report, size_t most_pairs) {
  const auto old = std::ranges::find(entries_, key, &Entry::key);
  if (old == entries_.end()) {
    entries_.push_back({.key = key});
  } else {
    std::rotate(old, old + 1, entries_.end());
  }
  Entry& entry = entries_.back();
  // Otherwise keys that each held many pairs once would escape the bound.
  if (entry.pairs.capacity() > 2 * report.pairs.size() + kSparePairs) entry.pairs = {};
  entry.number = 0;
  entry.pairs.clear();
  entry.pairs.Append(report.pairs);
  entry.epoch = epoch;
  entry.number = report.number;

  size_t held = 0;
  for (const Entry& each : entries_) held += each.pairs.size();
  while (entries_.size() > kMaxStandingPairs || (held > most_pairs && entries_.size() > 1)) {
    held -= entries_.front().pairs.size();
    entries_.erase(entries_.begin());
  }
}

// Deals the pairs into buckets by their lower ids, and sorts each bucket.
std::span<const TouchingPair> PairSorter::Run(const Job& job,
                                              std::span<const PairCollector> collectors) {
  size_t count = 0;
  EntityId some = 0;
  EntityId every = UINT64_MAX;
  const auto measure = [&](const TouchingPair& pair) {
    ++count;
    some |= pair.ids.id;
    every &= pair.ids.id;
  };
  if (!ForEachPair(job, collectors, measure) || count == 0) return {};

  const int bits = std::min<int>(std::bit_width(count) + 1, kMostBucketBits);
  const LeadingBits bucket_of(some ^ every, bits);
  const auto end_of = [&](const TouchingPair& pair) -> size_t& {
    return bucket_ends_[bucket_of(pair.ids.id)];
  };
  bucket_ends_.assign(size_t{1} << bits, 0);
  if (!ForEachPair(job, collectors, [&](const TouchingPair& pair) { ++end_of(pair); })) return {};
  std::exclusive_scan(bucket_ends_.begin(), bucket_ends_.end(), bucket_ends_.begin(), size_t{0});
  pairs_.resize(count);
  const auto deal = [&](const TouchingPair& pair) { pairs_[end_of(pair)++] = pair; };
  if (!ForEachPair(job, collectors, deal)) return {};

  const size_t kept = job.query.limit ? std::min<size_t>(count, *job.query.limit) : count;
  for (size_t bucket = 0, begin = 0; begin < kept; begin = bucket_ends_[bucket++]) {
    const size_t end = bucket_ends_[bucket];
    if (end - begin < 2) continue;
    Sort({&pairs_[begin], end - begin}, job.stop);
    if (begin / kPairsPerPoll != end / kPairsPerPoll && job.stop.Poll()) return {};
  }
  return {pairs_.data(), kept};
}

struct PairRunner::Workspace {
  PairJoin join;
  PairSorter sorter;
  QuestionLoop loop;
  Buffer<IdPair> reported;
};

PairRunner::PairRunner() : workspace_(std::make_unique<Workspace>()) {}

PairRunner::~PairRunner() = default;

void PairRunner::Run(const Job& job, StandingPairs& standing, uint64_t epoch) {
  assert(std::holds_alternative<Pairs>(job.query.collision));
  const auto& pairs = std::get<Pairs>(job.query.collision);
  const double seconds = pairs.seconds.value_or(0);
  const std::shared_ptr<const Motion> velocities =
      seconds > 0 ? job.scene.snapshot().velocities() : nullptr;

  const size_t count = workspace_->join.Run(job, pairs, {velocities.get(), seconds});
  const bool too_many = count > job.limits.pairs;
  std::span<const TouchingPair> now;
  if (!too_many) now = workspace_->sorter.Run(job, workspace_->join.collectors());

  // A question that does not stand is answered as a first report is.
  const bool stands = pairs.standing != 0;
  StandingPairs::Report last;
  if (stands && !pairs.restart) last = standing.Last(pairs.standing, epoch);

  const auto answer = [&](std::span<const Question> group, AnswerWriter& writer, int /*worker*/) {
    if (job.stop.stopped()) return;
    if (too_many) return writer.Fail(group.front().index, Outcome::kTooManyPairs);
    size_t rows = stands ? 0 : count;
    const auto count_row = [&rows](const auto& /*pair*/) { ++rows; };
    if (stands) ForEachChange(last.pairs, now, count_row, count_row);
    if (writer.Open(group.front(), rows) == 0) return;
    const RowWriter row_writer{job, pairs, velocities.get(), writer};
    ForEachChange(
        last.pairs, now, [&](const TouchingPair& pair) { row_writer.Touching(pair); },
        [&](IdPair ids) { row_writer.Ended(ids); });
  };
  workspace_->loop.Run(job, Site{}, [](int /*worker*/) {}, answer);

  if (!stands || !job.answers.status().ok() || job.answers[0].outcome != Outcome::kAnswered) return;
  Buffer<IdPair>& reported = workspace_->reported;
  reported.clear();
  for (const TouchingPair& pair : now) reported.push_back(pair.ids);
  standing.Remember(pairs.standing, epoch, {last.number + 1, reported}, job.limits.pairs);
  job.answers.set_report(last.number + 1);
}

}  // namespace ambit::core
