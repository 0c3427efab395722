#include "client/cpp/src/recovery/journal.h"

#include <algorithm>
#include <cassert>
#include <string_view>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "client/cpp/src/columns.h"
#include "client/cpp/src/recovery/held_writes.h"
#include "client/cpp/src/transport/wire_status.h"

namespace ambit::internal {
namespace {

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

// Erases the placings for which `unwanted(id, track)` holds. Returns whether there were any.
bool DropPlacings(Writes& writes, const auto& unwanted) {
  Writes::Placings& placings = writes.placings;
  const size_t rows = placings.ids.size();
  size_t kept = 0;
  for (size_t row = 0; row < rows; ++row) {
    if (unwanted(placings.ids[row], writes.placing_forms[placings.forms[row]].track)) continue;
    core::ForEachField([&](const core::Field&, auto& column) { column[kept] = column[row]; },
                       placings);
    ++kept;
  }
  core::ForEachField([&](const core::Field&, auto& column) { column.resize(kept); }, placings);
  return kept < rows;
}

// Leaves out the names that would have the whole tick refused. Returns whether there were any.
bool DropUndefined(Names bodies, Names tracks, Writes& writes, LeftOut& left_out) {
  bodies.emplace();
  tracks.emplace();
  for (const core::BodyDefinition& body : writes.bodies) bodies.insert(body.name);
  bool any = false;
  const auto keep_defined = [&](auto& table) {
    for (size_t row = 0; row < table.extras.bodies.size(); ++row) {
      std::string& name = table.extras.bodies[row];
      if (bodies.contains(name)) continue;
      left_out.AddUnknown("body", std::exchange(name, {}), table.ids[row]);
      any = true;
    }
  };
  keep_defined(writes.upserts);
  for (core::Patch& patch : writes.patches) keep_defined(patch);
  any |= 0 < std::erase_if(writes.tracks, [&](const core::TrackDefinition& track) {
           if (tracks.contains(track.parent)) {
             tracks.insert(track.name);
             return false;
           }
           left_out.Add(absl::StrCat("tracks: ", core::QuotedName(track.name),
                                     " was not defined: parent: there is no track named ",
                                     core::QuotedName(track.parent)));
           return true;
         });
  return any | DropPlacings(writes, [&](EntityId id, const std::string& track) {
           if (!tracks.contains(track)) left_out.AddUnknown("track", track, id);
           return !tracks.contains(track);
         });
}

// Gives up the part of a backlog that a refusal blames. Returns whether there was one.
bool DropBlamed(const std::string& refusal, std::span<const std::string> sent_tracks,
                Writes& backlog) {
  const auto is_named = [&](const std::string& name) {
    return absl::StartsWith(refusal, "remove_bodies: the body " + core::QuotedName(name)) ||
           absl::StartsWith(refusal, "remove_tracks: the track " + core::QuotedName(name));
  };
  if (refusal.starts_with("remove_bodies"))
    return std::erase_if(backlog.remove_bodies, is_named) > 0;
  if (refusal.starts_with("remove_tracks"))
    return std::erase_if(backlog.remove_tracks, is_named) > 0;
  if (refusal.starts_with("placings")) {
    return DropPlacings(backlog, [&](EntityId id, const std::string& /*track*/) {
      return refusal.ends_with(absl::StrCat("(id ", id, ")"));
    });
  }
  if (!refusal.starts_with("tracks") || backlog.tracks.empty()) return false;
  const auto index = BlamedIndex(refusal, "tracks[");
  const auto blamed = [&](const core::TrackDefinition& each) {
    return index && *index < sent_tracks.size() && each.name == sent_tracks[*index];
  };
  // A limit, or a branch that does not fit its new parent, names none of the backlog's.
  if (std::erase_if(backlog.tracks, blamed) == 0) backlog.tracks.clear();
  return true;
}

// Appends the placings and the trails of `rest`.
void AppendRest(const Writes& rest, Writes& writes) {
  for (const uint32_t form : rest.placings.forms) {
    const auto& [track, kind] = rest.placing_forms[form];
    writes.placings.forms.push_back(writes.FormOf(track, kind));
  }
  Append(rest.placings.ids, writes.placings.ids);
  Append(rest.placings.forward, writes.placings.forward);
  Append(rest.placings.across, writes.placings.across);
  writes.trails = rest.trails;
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

Journal::Journal(size_t dimensions, std::array<int, 2> ground_axes, core::Convention convention)
    : space_{static_cast<int>(dimensions), ground_axes, convention},
      state_(dimensions, ground_axes) {}

void Journal::Record(uint64_t sequence, const Writes& writes) {
  last_sequence_ = sequence;
  spare_ = writes;
  sent_.push_back({sequence, std::exchange(spare_, {})});
}

void Journal::Defer(const Writes& writes) { backlog().Defer(writes); }

void Journal::Settle(const Receipt& receipt) {
  if (sent_.empty() || sent_.front().sequence != receipt.sequence) return;
  Sent& tick = sent_.front();
  if (receipt.status.ok()) {
    for (const EntityId id : receipt.lost) state_.Forget(id);
    Confirm(tick.writes, receipt.whereabouts.empty());
    if (tick.opens) {
      state_.KeepOnly(receipt.held);
      left_out_ = {};
    }
    for (const wire::Whereabouts& vehicles : receipt.whereabouts) state_.Locate(vehicles);
  } else if (tick.opens) {
    const std::string& refusal = receipt.status.message();
    if (DropBlamed(refusal, tick.tracks, tick.writes)) left_out_.Add(refusal);
    return;
  }
  if (tick.writes.upserts.ids.size() <= kUsualUpserts) spare_ = std::move(tick.writes);
  sent_.pop_front();
}

void Journal::Resolve(uint64_t applied, std::span<const uint64_t> refused) {
  if (sent_.empty()) return;
  const auto was_refused = [&](uint64_t tick) { return std::ranges::count(refused, tick) > 0; };
  backlog().Resolve([&](uint64_t tick) { return tick <= applied || was_refused(tick); });
  for (Sent& tick : sent_) {
    if (was_refused(tick.sequence)) {
      left_out_.Add("tick: the server refused all of one whose reply was lost");
    } else if (tick.sequence <= applied) {
      Confirm(tick.writes, /*may_hold_back=*/false);
    }
  }
  sent_.clear();
}

Journal::Opening Journal::Open(bool whole, const Defined& defined) {
  assert(sent_.empty());
  const Names bodies(defined.bodies.begin(), defined.bodies.end());
  const Names tracks(defined.tracks.begin(), defined.tracks.end());
  Opening opening{.left_out = left_out_};
  const Backlog::Net net = backlog_
                               ? backlog_->NetEffect(bodies, tracks, opening.left_out)
                               : Backlog::Net{RecoveryCopy(space_.dimensions, space_.ground), {}};
  opening.backlog = net.writes.ToWrites();
  if (whole) {
    // What is to be removed is defined first, so that the server can refuse if it is in use.
    auto old_bodies = std::exchange(opening.backlog.remove_bodies, {});
    auto old_tracks = std::exchange(opening.backlog.remove_tracks, {});
    RecoveryCopy all = state_;
    all.Confirm(held_back_);
    all.Defer(opening.backlog, {.state = &state_});
    opening.writes = all.ToWrites();
    // Only once the others are back can the server tell whether they use what is removed.
    opening.needs_others = all.writes_to_others() || !old_bodies.empty() || !old_tracks.empty();
    opening.writes.remove_bodies = opening.backlog.remove_bodies = std::move(old_bodies);
    opening.writes.remove_tracks = opening.backlog.remove_tracks = std::move(old_tracks);
    opening.new_ids = opening.backlog.upserts.ids;
    DropRemembered(defined.bodies, opening.backlog.bodies, opening.writes.bodies);
    DropRemembered(defined.tracks, opening.backlog.tracks, opening.writes.tracks);
  } else {
    opening.writes = opening.backlog;
  }
  AppendRest(net.rest, opening.writes);
  AppendRest(net.rest, opening.backlog);
  opening.needs_others |= net.needs_others;
  opening.needs_others |= DropUndefined(bodies, tracks, opening.writes, opening.left_out);
  std::erase_if(opening.backlog.tracks, [&](const core::TrackDefinition& track) {
    return std::ranges::count(opening.writes.tracks, track.name, &core::TrackDefinition::name) == 0;
  });
  return opening;
}

void Journal::RecordOpening(uint64_t sequence, Opening opening) {
  last_sequence_ = sequence;
  Sent& sent = sent_.emplace_back(Sent{sequence, std::move(opening.backlog), true});
  for (const core::TrackDefinition& track : opening.writes.tracks)
    sent.tracks.push_back(track.name);
  left_out_ = std::move(opening.left_out);
  backlog_.reset();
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

Backlog& Journal::backlog() {
  if (backlog_) return *backlog_;
  state_.Confirm(held_back_);
  held_back_.Clear();
  backlog_.emplace(space_, state_, left_out_);
  for (const Sent& tick : sent_) backlog_->AddUnanswered(tick.sequence, tick.writes);
  return *backlog_;
}

}  // namespace ambit::internal
