#include "client/cpp/src/recovery/ledger.h"

#include <algorithm>
#include <ranges>
#include <utility>

namespace ambit::internal {
namespace {

using core::FieldSet;

// Keeps each Remembered well within one part of a request.
constexpr size_t kRowsPerPiece = 16'384;

// Calls `visit(id, FieldSet)` for each write but the upserts and removes.
void ForEachWrite(const Writes& writes, auto&& visit) {
  using Kind = Writes::PlacingForm::Kind;
  for (const core::Patch& patch : writes.patches) core::ForEachPatched(patch, visit);
  for (size_t i = 0; i < writes.placings.ids.size(); ++i) {
    const Kind kind = writes.placing_forms[writes.placings.forms[i]].kind;
    const uint32_t ground = kind == Kind::kDistance || kind == Kind::kAlong ? FieldSet::kGround : 0;
    visit(writes.placings.ids[i], FieldSet{FieldSet::kPlace | ground});
  }
  for (const EntityId id : writes.moves.ids) visit(id, FieldSet{FieldSet::kCenter});
}

void AddMark(EntityId id, FieldSet fields, uint64_t moment, std::vector<core::Remembered>& out) {
  if (out.back().marks.ids.size() == kRowsPerPiece) out.push_back({.marks = {.moment = moment}});
  out.back().marks.ids.push_back(id);
  core::AppendFields(fields, out.back().marks);
}

// Calls `add(id, value, piece)` for each entry, with new pieces as they are needed.
void AddPieces(const absl::flat_hash_map<EntityId, uint64_t>& entries,
               std::vector<core::Remembered>& out, auto add) {
  size_t rows = 0;
  for (const auto& [id, value] : entries) {
    if (rows++ % kRowsPerPiece == 0) out.emplace_back();
    add(id, value, out.back());
  }
}

void KeepLatest(const core::Tombstones& tombstones, absl::flat_hash_map<EntityId, uint64_t>& held) {
  for (size_t i = 0; i < tombstones.ids.size(); ++i) {
    uint64_t& moment = held[tombstones.ids[i]];
    moment = std::max(moment, tombstones.moments[i]);
  }
}

}  // namespace

void Ledger::BeginReply(uint64_t heard, bool whole) {
  if (heard == 0) return;
  heard_ = heard;
  if (std::exchange(whole_, whole) || !whole) return;
  written_ = {};
  earlier_marks_ = {};
}

void Ledger::NoteWrites(const Writes& writes) {
  if (!owners_.empty()) {
    for (const EntityId id : writes.removes) owners_.erase(id);
    for (const EntityId id : writes.upserts.ids) owners_.erase(id);
  }
  if (whole_) return;
  for (const EntityId id : writes.removes) written_.entities.erase(id);
  for (const EntityId id : writes.upserts.ids) written_.entities[id] = FieldSet::All();
  ForEachWrite(writes, [this](EntityId id, FieldSet fields) { written_.entities[id].Add(fields); });
  for (const core::BodyDefinition& body : writes.bodies) written_.bodies.insert(body.name);
  for (const core::TrackDefinition& track : writes.tracks) written_.tracks.insert(track.name);
}

void Ledger::NoteNews(core::News& news) {
  const core::Records& kept = news.kept;
  for (size_t row = 0; row < kept.entities.ids.size(); ++row) {
    const EntityId id = kept.entities.ids[row];
    if (kept.owners[row] == writer_) {
      owners_.erase(id);
    } else {
      owners_[id] = kept.owners[row];
    }
    if (!whole_ && kept.fields[row] != 0) written_.entities[id].Add(core::FieldsAt(kept, row));
  }
  KeepLatest(news.tombstones, tombstones_);
  KeepLatest(news.lent_tombstones, lent_tombstones_);

  const std::vector<EntityId>& ids = news.lent.entities.ids;
  if (ids.empty()) return;
  if (driven_.size() > kRowsPerPiece + 2 * (loan_rows_ + ids.size())) driven_.clear();
  for (size_t row = 0; row < news.lent.tracks.size(); ++row) {
    if (!news.lent.tracks[row].empty()) driven_.insert(ids[row]);
  }
  loan_rows_ += ids.size();
  loans_.push_back(std::move(news.lent));
}

void Ledger::Secure(uint64_t moment) {
  if (moment > std::exchange(secured_, moment)) {
    for (; !loans_.empty() && loans_.front().moment <= moment; loans_.pop_front()) {
      loan_rows_ -= loans_.front().fields.size();
    }
    absl::erase_if(lent_tombstones_, [moment](const auto& each) { return each.second <= moment; });
    if (lent_tombstones_.empty()) lent_tombstones_.rehash(0);
  }
  if (loan_rows_ > kRowsPerPiece + 4 * rows_when_dropped_) DropSupersededLoans();
}

// Bounds the loans by the entities, however long a keeper stays away.
void Ledger::DropSupersededLoans() {
  absl::flat_hash_map<EntityId, FieldSet> later;
  loan_rows_ = 0;
  for (core::Records& lent : loans_ | std::views::reverse) {
    std::vector<bool> kept(lent.fields.size());
    for (size_t row = 0; row < kept.size(); ++row) {
      FieldSet& covered = later[lent.entities.ids[row]];
      kept[row] = !core::FieldsAt(lent, row).Without(covered).empty();
      covered.Add(core::FieldsAt(lent, row));
    }
    const auto keep = [&kept](const core::Field& /*field*/, auto& member) {
      if constexpr (requires { member.size(); }) core::KeepRows(kept, member);
    };
    core::ForEachField(keep, lent.entities);
    core::ForEachField(keep, lent);
    loan_rows_ += lent.fields.size();
  }
  std::erase_if(loans_, [](const core::Records& lent) { return lent.fields.empty(); });
  rows_when_dropped_ = loan_rows_;
}

void Ledger::NoteRestart() { AddMarks(std::exchange(written_, {}), heard_, earlier_marks_); }

void Ledger::AddMarks(const Written& written, uint64_t moment, std::vector<core::Remembered>& out) {
  if (written.entities.empty() && written.bodies.empty() && written.tracks.empty()) return;
  out.push_back({.marks = {.moment = moment,
                           .bodies = {written.bodies.begin(), written.bodies.end()},
                           .tracks = {written.tracks.begin(), written.tracks.end()}}});
  for (const auto& [id, fields] : written.entities) AddMark(id, fields, moment, out);
}

std::vector<core::Remembered> Ledger::Recall(const Writes& backlog) const {
  std::vector<core::Remembered> out = earlier_marks_;
  AddMarks(written_, heard_, out);
  core::WriteMarks& names = out.emplace_back().marks;
  names.moment = core::kPresentMoment;
  for (const core::BodyDefinition& body : backlog.bodies) names.bodies.push_back(body.name);
  for (const core::TrackDefinition& track : backlog.tracks) names.tracks.push_back(track.name);
  ForEachWrite(backlog, [&out](EntityId id, FieldSet fields) {
    AddMark(id, fields, core::kPresentMoment, out);
  });

  for (const core::Records& lent : loans_) out.push_back({.lent = lent});
  const auto into = [](core::Tombstones core::Remembered::* member) {
    return [member](EntityId id, uint64_t moment, core::Remembered& piece) {
      (piece.*member).ids.push_back(id);
      (piece.*member).moments.push_back(moment);
    };
  };
  AddPieces(lent_tombstones_, out, into(&core::Remembered::lent_tombstones));
  AddPieces(tombstones_, out, into(&core::Remembered::tombstones));
  AddPieces(owners_, out, [](EntityId id, uint64_t owner, core::Remembered& piece) {
    piece.kept_ids.push_back(id);
    piece.kept_owners.push_back(owner);
  });
  return out;
}

}  // namespace ambit::internal
