#include "client/cpp/src/recovery/journal.h"

#include <algorithm>
#include <cassert>
#include <map>
#include <string_view>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "client/cpp/src/columns.h"
#include "client/cpp/src/recovery/held_writes.h"
#include "client/cpp/src/transport/wire_status.h"
#include "core/schema/checks.h"

namespace ambit::internal {
namespace {

// The memory of a tick with more is not kept for the next.
constexpr size_t kUsualUpserts = 4096;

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

// A branch that the server once took is refused only if another client has since defined its parent
// otherwise. Had the server lived, that would have been refused, so the backlog undoes it.
void RedefineParent(const std::string& refusal, std::span<const std::string> sent_tracks,
                    const RecoveryCopy& state, Writes& backlog) {
  const auto index = BlamedIndex(refusal, "tracks[");
  if (!index || *index >= sent_tracks.size()) return;
  const auto branch = state.tracks().find(sent_tracks[*index]);
  if (branch == state.tracks().end()) return;
  const auto parent = state.tracks().find(branch->second.parent);
  if (parent != state.tracks().end()) backlog.tracks.push_back(parent->second);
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

bool IsWellFormed(const core::Records& records, size_t dimensions, bool has_owners) {
  const size_t rows = records.entities.ids.size();
  bool fits = records.fields.size() == rows && records.owners.size() == (has_owners ? rows : 0) &&
              records.alongs.size() == records.tracks.size() &&
              records.offsets.size() == records.tracks.size();
  const auto measure = [&](const core::Field& field, const auto& column) {
    fits = fits && (column.size() == rows * field.Width(dimensions) ||
                    (column.empty() && &field != &core::schema::Upserts::kPositions));
  };
  core::ForEachField(measure, records.entities);
  measure(core::schema::Records::kTracks, records.tracks);
  measure(core::schema::Records::kTagBits, records.tag_bits);
  return fits;
}

}  // namespace

bool Receipt::AddPart(wire::TickReply& part, size_t dimensions) {
  const auto is_edit = [dimensions](const core::LevelEdit& edit) {
    return core::CheckLevelEdit(edit, static_cast<int>(dimensions)).ok();
  };
  for (core::News& piece : part.news) {
    if (!IsWellFormed(piece.kept, dimensions, true) ||
        !IsWellFormed(piece.lent, dimensions, false) ||
        !std::ranges::all_of(piece.level, is_edit) ||
        piece.tombstones.ids.size() != piece.tombstones.moments.size() ||
        piece.lent_tombstones.ids.size() != piece.lent_tombstones.moments.size()) {
      return false;
    }
    news.push_back(std::move(piece));
  }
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

Journal::Journal(size_t dimensions, std::array<int, 2> ground_axes, core::Convention convention,
                 uint64_t writer)
    : space_{static_cast<int>(dimensions), ground_axes, convention},
      state_(dimensions, ground_axes),
      ledger_(writer),
      level_(space_.dimensions) {}

Writes& Journal::Sent::Whole() {
  if (loan != nullptr) writes.moves = std::exchange(loan, nullptr)->Take();
  return writes;
}

void Journal::Record(uint64_t sequence, const Writes& writes, const TickData* tick) {
  last_sequence_ = sequence;
  spare_.Clear();
  std::shared_ptr<MovesLoan> loan = tick == nullptr ? nullptr : tick->LendMoves(spare_.moves);
  spare_.CopyAllButMoves(writes);
  if (loan == nullptr) spare_.moves = writes.moves;
  sent_.push_back(
      {.sequence = sequence, .writes = std::exchange(spare_, {}), .loan = std::move(loan)});
}

void Journal::Defer(const Writes& writes) { backlog().Defer(writes); }

void Journal::Settle(Receipt receipt) {
  if (!receipt.aside && (sent_.empty() || sent_.front().sequence != receipt.sequence)) return;
  Sent* const tick = receipt.aside ? nullptr : &sent_.front();
  if (tick != nullptr) tick->Whole();
  if (receipt.status.ok()) {
    ledger_.BeginReply(receipt.heard, receipt.moment != 0);
    for (const Sent& unheard : unheard_) ledger_.NoteWrites(unheard.writes);
    unheard_.clear();
    for (const EntityId id : receipt.lost) {
      state_.Forget(id);
      ledger_.NoteLost(id);
    }
    if (tick != nullptr) Confirm(tick->writes, receipt.whereabouts.empty());
    if (tick != nullptr && tick->opens) {
      state_.KeepOnly(receipt.held);
      if (!tick->without_backlog) left_out_ = {};
    }
    TakeNews(receipt.news);
    for (const wire::Whereabouts& vehicles : receipt.whereabouts) state_.Locate(vehicles);
    ledger_.Secure(receipt.secured);
    level_.EndReply(receipt.heard, receipt.moment != 0);
  } else if (tick != nullptr && tick->opens) {
    const std::string& refusal = receipt.status.message();
    if (DropBlamed(refusal, tick->tracks, tick->writes)) {
      left_out_.Add(refusal);
    } else {
      RedefineParent(refusal, tick->tracks, state_, tick->writes);
    }
    return;
  }
  if (tick == nullptr) return;
  if (tick->writes.upserts.ids.size() <= kUsualUpserts) spare_ = std::move(tick->writes);
  sent_.pop_front();
}

void Journal::TakeNews(std::vector<core::News>& news) {
  for (core::News& piece : news) {
    ledger_.NoteNews(piece);
    level_.TakeNews(piece);
    core::Records& kept = piece.kept;
    if (!kept.fields.empty() || !piece.tracks.empty()) ConfirmHeldBack();
    const Writes writes{.bodies = std::move(piece.bodies),
                        .tracks = std::move(piece.tracks),
                        .upserts = std::move(kept.entities),
                        .remove_bodies = std::move(piece.remove_bodies),
                        .remove_tracks = std::move(piece.remove_tracks)};
    state_.Confirm(writes);
    std::map<std::string, wire::Whereabouts> by_track;
    for (size_t row = 0; row < kept.tracks.size(); ++row) {
      if (kept.tracks[row].empty()) continue;
      wire::Whereabouts& vehicles = by_track[kept.tracks[row]];
      vehicles.track = kept.tracks[row];
      vehicles.ids.push_back(writes.upserts.ids[row]);
      vehicles.alongs.push_back(kept.alongs[row]);
      vehicles.offsets.push_back(kept.offsets[row]);
    }
    for (const auto& [track, vehicles] : by_track) state_.Locate(vehicles);
  }
}

void Journal::Resolve(uint64_t applied, std::span<const uint64_t> refused) {
  if (sent_.empty() && unheard_.empty()) return;
  const auto was_refused = [&](uint64_t tick) { return std::ranges::count(refused, tick) > 0; };
  backlog().Resolve([&](uint64_t tick) { return tick <= applied || was_refused(tick); });
  std::erase_if(unheard_, [applied](const Sent& tick) { return tick.sequence > applied; });
  for (Sent& tick : sent_) {
    if (was_refused(tick.sequence)) {
      left_out_.Add("tick: the server refused all of one whose reply was lost");
    } else if (tick.sequence <= applied) {
      Confirm(tick.Whole(), /*may_hold_back=*/false);
      unheard_.push_back(std::move(tick));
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
  } else {
    opening.writes = opening.backlog;
    opening.needs_others = net.writes.WritesBeyond(state_);
  }
  AppendRest(net.rest, opening.writes);
  AppendRest(net.rest, opening.backlog);
  opening.needs_others |= net.needs_others;
  opening.needs_others |= DropUndefined(bodies, tracks, opening.writes, opening.left_out);
  std::erase_if(opening.backlog.tracks, [&](const core::TrackDefinition& track) {
    return std::ranges::count(opening.writes.tracks, track.name, &core::TrackDefinition::name) == 0;
  });
  if (whole) opening.remembered = Recall(opening.backlog);
  return opening;
}

Journal::Opening Journal::OpenWithoutBacklog() {
  ConfirmHeldBack();
  return {.writes = state_.ToWrites(), .remembered = Recall({}), .without_backlog = true};
}

std::vector<core::Remembered> Journal::Recall(const Writes& backlog) const {
  std::vector<core::Remembered> remembered = ledger_.Recall(backlog);
  level_.Recall(remembered);
  return remembered;
}

void Journal::RecordOpening(uint64_t sequence, Opening opening) {
  last_sequence_ = sequence;
  Sent& sent =
      sent_.emplace_back(Sent{sequence, std::move(opening.backlog), true, opening.without_backlog});
  for (const core::TrackDefinition& track : opening.writes.tracks)
    sent.tracks.push_back(track.name);
  if (opening.without_backlog) return;
  left_out_ = std::move(opening.left_out);
  backlog_.reset();
}

void Journal::ConfirmHeldBack() {
  state_.Confirm(held_back_);
  held_back_.Clear();
}

void Journal::Confirm(Writes& writes, bool may_hold_back) {
  ledger_.NoteWrites(writes);
  level_.Confirm(writes.level);
  if (!may_hold_back || !SetsNoField(writes)) {
    DropOverwritten(writes, held_back_);
    ConfirmHeldBack();
    // Moving a vehicle does more than set its centre.
    const bool with_moves = !state_.has_vehicles() && writes.placings.ids.empty();
    if (may_hold_back) HoldBack(writes, with_moves, held_back_);
  }
  state_.Confirm(writes);
}

Backlog& Journal::backlog() {
  if (backlog_) return *backlog_;
  ConfirmHeldBack();
  backlog_.emplace(space_, state_, left_out_);
  // An empty trail has the backlog keep one, for a vehicle that the state lacks.
  Writes driven;
  for (const EntityId id : ledger_.driven()) driven.trails.push_back({id});
  backlog_->Defer(driven);
  for (const Sent& tick : unheard_) backlog_->AddUnanswered(tick.sequence, tick.writes);
  for (Sent& tick : sent_) backlog_->AddUnanswered(tick.sequence, tick.Whole());
  return *backlog_;
}

}  // namespace ambit::internal
