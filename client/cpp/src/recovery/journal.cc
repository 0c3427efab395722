#include "client/cpp/src/recovery/journal.h"

#include <algorithm>
#include <cassert>
#include <string_view>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "client/cpp/src/columns.h"
#include "client/cpp/src/recovery/held_writes.h"
#include "client/cpp/src/transport/wire_status.h"

namespace ambit::internal {
namespace {

using Names = absl::flat_hash_set<std::string>;

// The memory of a tick with more is not kept for the next.
constexpr size_t kUsualUpserts = 4096;

// What the world has is at least as new as what is only remembered.
template <typename Definition>
void DropRemembered(const std::vector<std::string>& present, const std::vector<Definition>& fresh,
                    std::vector<Definition>& definitions) {
  Names outdated(present.begin(), present.end());
  for (const Definition& definition : fresh) outdated.erase(definition.name);
  std::erase_if(definitions, [&](const Definition& each) { return outdated.contains(each.name); });
}

// Leaves out the names that would have the whole tick refused. Returns whether there were any.
bool DropUndefined(const Journal::Defined& defined, Writes& writes) {
  Names bodies(defined.bodies.begin(), defined.bodies.end());
  Names tracks(defined.tracks.begin(), defined.tracks.end());
  bodies.emplace();
  tracks.emplace();
  for (const core::BodyDefinition& body : writes.bodies) bodies.insert(body.name);
  bool any = false;
  const auto keep_defined = [&any](const Names& names, std::string& name) {
    if (names.contains(name)) return;
    name.clear();
    any = true;
  };
  for (std::string& name : writes.upserts.extras.bodies) keep_defined(bodies, name);
  for (core::Patch& patch : writes.patches) {
    for (std::string& name : patch.extras.bodies) keep_defined(bodies, name);
  }
  for (auto track = writes.tracks.begin(); track != writes.tracks.end();) {
    const bool orphan = !tracks.contains(track->parent);
    if (!orphan) tracks.insert(track->name);
    track = orphan ? writes.tracks.erase(track) : track + 1;
    any |= orphan;
  }
  for (Writes::PlacingForm& form : writes.placing_forms) {
    keep_defined(tracks, form.track);
    if (form.track.empty()) form.kind = Writes::PlacingForm::Kind::kNearest;
  }
  return any;
}

// Gives up the part of a backlog that a refusal blames, as the server would have refused its tick.
void DropBlamed(std::string_view refusal, std::span<const std::string> sent_tracks,
                Writes& backlog) {
  if (refusal.starts_with("remove_bodies")) backlog.remove_bodies.clear();
  if (refusal.starts_with("remove_tracks")) backlog.remove_tracks.clear();
  if (!refusal.starts_with("tracks")) return;
  const auto index = BlamedIndex(refusal, "tracks[");
  const auto blamed = [&](const core::TrackDefinition& each) {
    return index && *index < sent_tracks.size() && each.name == sent_tracks[*index];
  };
  // A limit, or a branch that does not fit its new parent, names none of the backlog's.
  if (std::erase_if(backlog.tracks, blamed) == 0) backlog.tracks.clear();
}

}  // namespace

bool Receipt::AddPart(wire::TickReply& part) {
  if (part.moment != 0) moment = part.moment;
  if (part.writers) writers = std::move(part.writers);
  Join(part.lost_ids, lost);
  Join(part.held_ids, held);
  for (const wire::Whereabouts& run : part.whereabouts) {
    const size_t rows = run.ids.size();
    if (run.alongs.size() != rows || run.offsets.size() != rows) return false;
    if (!run.points.empty() && run.points.size() != 2 * rows) return false;
  }
  Join(part.whereabouts, whereabouts);
  return true;
}

Journal::Journal(size_t dimensions, std::array<int, 2> ground_axes)
    : blank_(dimensions, ground_axes), state_(blank_), backlog_(blank_) {}

void Journal::Record(uint64_t sequence, const Writes& writes) {
  last_sequence_ = sequence;
  spare_ = writes;
  sent_.push_back({sequence, std::exchange(spare_, {})});
  past_.reset();
}

void Journal::Defer(const Writes& writes) { backlog_.Defer(writes, past()); }

void Journal::Settle(const Receipt& receipt) {
  if (sent_.empty() || sent_.front().sequence != receipt.sequence) return;
  Sent& tick = sent_.front();
  if (receipt.status.ok()) {
    for (const EntityId id : receipt.lost) state_.Forget(id);
    Confirm(tick.writes, receipt.whereabouts.empty());
    if (tick.opens) state_.KeepOnly(receipt.held);
    for (const wire::Whereabouts& vehicles : receipt.whereabouts) state_.Locate(vehicles);
  } else if (tick.opens) {
    return DropBlamed(receipt.status.message(), tick.tracks, tick.writes);
  }
  if (tick.writes.upserts.ids.size() <= kUsualUpserts) spare_ = std::move(tick.writes);
  sent_.pop_front();
}

void Journal::Resolve(uint64_t applied, std::span<const uint64_t> refused) {
  if (sent_.empty()) return;
  RecoveryCopy unseen = blank_;
  for (Sent& tick : sent_) {
    if (std::ranges::find(refused, tick.sequence) != refused.end()) continue;
    if (tick.sequence <= applied) {
      Confirm(tick.writes, /*may_hold_back=*/false);
    } else {
      unseen.Defer(tick.writes, past());
    }
  }
  unseen.Defer(backlog_.ToWrites(), past());
  backlog_ = std::move(unseen);
  sent_.clear();
}

Journal::Opening Journal::Open(bool whole, const Defined& defined) const {
  assert(sent_.empty());
  Opening opening{.backlog = backlog_.ToWrites()};
  if (whole) {
    // What is to be removed is defined first, so that the server can refuse if it is in use.
    auto bodies = std::exchange(opening.backlog.remove_bodies, {});
    auto tracks = std::exchange(opening.backlog.remove_tracks, {});
    RecoveryCopy all = state_;
    all.Confirm(held_back_);
    all.Defer(opening.backlog, {.state = &state_});
    opening.writes = all.ToWrites();
    opening.writes.remove_bodies = opening.backlog.remove_bodies = std::move(bodies);
    opening.writes.remove_tracks = opening.backlog.remove_tracks = std::move(tracks);
    opening.new_ids = opening.backlog.upserts.ids;
    opening.needs_others = all.writes_to_others();
    DropRemembered(defined.bodies, opening.backlog.bodies, opening.writes.bodies);
    DropRemembered(defined.tracks, opening.backlog.tracks, opening.writes.tracks);
  } else {
    opening.writes = opening.backlog;
  }
  opening.needs_others |= DropUndefined(defined, opening.writes);
  return opening;
}

void Journal::RecordOpening(uint64_t sequence, Opening opening) {
  last_sequence_ = sequence;
  Sent& sent = sent_.emplace_back(Sent{sequence, std::move(opening.backlog), true});
  for (const core::TrackDefinition& track : opening.writes.tracks)
    sent.tracks.push_back(track.name);
  backlog_ = RecoveryCopy(blank_);
  past_.reset();
}

void Journal::Confirm(Writes& writes, bool may_hold_back) {
  if (!may_hold_back || !SetsNoField(writes)) {
    DropOverwritten(writes, held_back_);
    state_.Confirm(held_back_);
    held_back_.Clear();
    // Moving a vehicle does more than set its centre.
    const bool with_moves = !state_.has_vehicles() && writes.placings.ids.empty();
    if (may_hold_back) HoldBack(writes, with_moves, held_back_);
  }
  state_.Confirm(writes);
}

const RecoveryCopy::Past& Journal::past() {
  if (past_) return *past_;
  past_ = {.state = &state_};
  for (const Sent& tick : sent_) {
    past_->upserted.insert(tick.writes.upserts.ids.begin(), tick.writes.upserts.ids.end());
    past_->placed.insert(tick.writes.placings.ids.begin(), tick.writes.placings.ids.end());
  }
  return *past_;
}

}  // namespace ambit::internal
