#include "server/codec/encode_result.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <map>
#include <span>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "core/base/prefetch.h"
#include "core/world/snapshot.h"
#include "google/protobuf/io/coded_stream.h"
#include "proto/narrow_ids.h"
#include "server/codec/columns.h"
#include "server/codec/encode_events.h"
#include "server/codec/errors.h"
#include "server/limits/limits.h"

namespace ambit::server {
namespace {

using Wire = v1::Answers;

// Covers the tags and lengths of an error or a failure and of their fields.
constexpr size_t kFramingBytes = 48;
// Covers the tags and lengths of a piece of answers with every column.
constexpr size_t kPieceFramingBytes = 256;

// The type picks one of the accessor's overloads.
constexpr WireNames* (Wire::*kBodiesField)() = &Wire::mutable_bodies;
constexpr WireNames* (Wire::*kTracksField)() = &Wire::mutable_tracks;

static_assert(static_cast<int>(core::Surface::kOffTrack) == v1::SURFACE_OFF_TRACK);

template <typename Id>
void PrefetchStart(std::span<const Id> ids) {
  constexpr size_t kMostFetched = 64;
  if (ids.empty()) return;
  ids = ids.first(std::min(ids.size(), kMostFetched));
  core::FetchLines(ids.data(), ids.size());
  core::FetchLine(&ids.back());
}

// Writes one query's answers column by column, starting a piece in each part that they reach.
class AnswersEncoder {
 public:
  AnswersEncoder(const core::Answers& answers, size_t query, ReplyParts& parts,
                 bool narrow_ids = false)
      : answers_(answers),
        query_(static_cast<uint32_t>(query)),
        parts_(parts),
        narrow_ids_(narrow_ids) {}

  void Encode(const ResultContext& context) {
    parts_.SendIfFull();
    StartPiece();
    context.note_refusal(answers_.status());
    if (!answers_.status().ok()) return SetError(answers_.status(), *piece_->mutable_error());
    piece_->set_report(answers_.report());

    std::vector<uint32_t> counts(answers_.size());
    std::map<core::Outcome, std::vector<uint32_t>> failed;
    uint32_t with_rows = 0;
    for (uint32_t question = 0; question < counts.size(); ++question) {
      // A reference into an Answer would have all of its columns worked out.
      const core::Outcome outcome = answers_[question].outcome;
      counts[question] = answers_[question].count;
      if (outcome != core::Outcome::kAnswered) failed[outcome].push_back(question);
      if (counts[question] > 0) with_rows = question;
    }
    // Any answer with rows shows which columns there are.
    const core::Answer sample = counts.empty() ? core::Answer() : answers_[with_rows];
    parts_.Append<kVarint32Bytes, uint32_t>(counts, [this] { return Piece().mutable_counts(); });
    for (const auto& [outcome, questions] : failed) {
      const absl::Status status = core::OutcomeStatus(outcome, context.limits);
      if (absl::IsResourceExhausted(status)) context.note_refusal(status);
      EncodeFailure(status, questions);
    }
    using core::Answer;
    if (!sample.ids.empty()) EncodeIds<&Answer::ids>();
    if (!sample.narrow_ids.empty()) EncodeIds<&Answer::narrow_ids>();
    EncodeColumn<kFixedBytes, &Answer::positions, &Wire::mutable_positions>(sample);
    EncodeColumn<kFixedBytes, &Answer::radii, &Wire::mutable_radii>(sample);
    EncodeColumn<kVarint64Bytes, &Answer::tags, &Wire::mutable_tags>(sample);
    EncodeColumn<kFixedBytes, &Answer::distances, &Wire::mutable_distances>(sample);
    EncodeColumn<kFixedBytes, &Answer::velocities, &Wire::mutable_velocities>(sample);
    EncodeColumn<kFixedBytes, &Answer::orientations, &Wire::mutable_orientations>(sample);
    EncodeColumn<kNameBytes, &Answer::bodies, kBodiesField>(sample);
    EncodeColumn<kFixedBytes, &Answer::fractions, &Wire::mutable_fractions>(sample);
    EncodeColumn<kFixedBytes, &Answer::times, &Wire::mutable_times>(sample);
    EncodeColumn<kFixedBytes, &Answer::other_ids, &Wire::mutable_other_ids>(sample);
    EncodeColumn<kBoolBytes, &Answer::begun, &Wire::mutable_begun>(sample);
    EncodeColumn<kVarint32Bytes, &Answer::first_spheres, &Wire::mutable_first_spheres>(sample);
    EncodeColumn<kVarint32Bytes, &Answer::second_spheres, &Wire::mutable_second_spheres>(sample);
    EncodeColumn<kFixedBytes, &Answer::contact_points, &Wire::mutable_contact_points>(sample);
    EncodeColumn<kFixedBytes, &Answer::normals, &Wire::mutable_normals>(sample);
    EncodeColumn<kFixedBytes, &Answer::depths, &Wire::mutable_depths>(sample);
    EncodeColumn<kVarint64Bytes, &Answer::groups, &Wire::mutable_groups>(sample);
    EncodeColumn<kVarint32Bytes, &Answer::phases, &Wire::mutable_phases>(sample);
    EncodeColumn<kFixedBytes, &Answer::sights, &Wire::mutable_sights>(sample);
    EncodeColumn<kFixedBytes, &Answer::visible_ranges, &Wire::mutable_visible_ranges>(sample);
    EncodeColumn<kNameBytes, &Answer::tracks, kTracksField>(sample);
    EncodeColumn<kVarint32Bytes, &Answer::track_distances, &Wire::mutable_track_distances>(sample);
    EncodeColumn<kFixedBytes, &Answer::crosses, &Wire::mutable_crosses>(sample);
    EncodeColumn<kFixedBytes, &Answer::alongs, &Wire::mutable_alongs>(sample);
    EncodeColumn<kFixedBytes, &Answer::offsets, &Wire::mutable_offsets>(sample);
    EncodeColumn<kEnumBytes, &Answer::surfaces, &Wire::mutable_surfaces>(sample);
    EncodeColumn<kFixedBytes, &Answer::line_offsets, &Wire::mutable_line_offsets>(sample);
    EncodeColumn<kFixedBytes, &Answer::gaps, &Wire::mutable_gaps>(sample);
    EncodeColumn<kVarint32Bytes, &Answer::gap_distances, &Wire::mutable_gap_distances>(sample);
    EncodeColumn<kFixedBytes, &Answer::free_widths, &Wire::mutable_free_widths>(sample);
    EncodeColumn<kFixedBytes, &Answer::steering_points, &Wire::mutable_steering_points>(sample);
    EncodeColumn<kFixedBytes, &Answer::ground_points, &Wire::mutable_ground_points>(sample);
  }

 private:
  // The questions were answered in another order, so each answer is a cache miss.
  static constexpr size_t kAhead = 8;

  void StartPiece() {
    piece_ = parts_.part().add_answers();
    piece_->set_query(query_);
    piece_part_ = parts_.parts_sent();
    parts_.CountBytes(kPieceFramingBytes);
  }

  v1::Answers& Piece() {
    if (piece_part_ != parts_.parts_sent()) StartPiece();
    return *piece_;
  }

  void SetError(const absl::Status& status, v1::Error& error) {
    EncodeError(status, error);
    parts_.CountBytes(kFramingBytes + error.message().size());
  }

  void EncodeFailure(const absl::Status& status, std::span<const uint32_t> questions) {
    parts_.Append<kVarint32Bytes>(questions, [&] {
      v1::Failure& failure = *Piece().add_failures();
      SetError(status, *failure.mutable_error());
      return failure.mutable_questions();
    });
  }

  template <auto kColumn>
  void EncodeIds() {
    for (size_t question = 0; question < answers_.size(); ++question) {
      if (question + kAhead < answers_.size()) PrefetchStart(answers_[question + kAhead].*kColumn);
      auto ids = answers_[question].*kColumn;
      if (narrow_ids_) ids = AppendNarrow(ids);
      parts_.Append<kFixedBytes>(ids, [this] { return Piece().mutable_ids(); });
    }
  }

  // Each appends to `ids_u32` while the ids fit there, and returns the rest.
  std::span<const uint32_t> AppendNarrow(std::span<const uint32_t> ids) {
    parts_.Append<sizeof(uint32_t)>(ids, [this] { return Piece().mutable_ids_u32(); });
    return {};
  }
  std::span<const core::EntityId> AppendNarrow(std::span<const core::EntityId> ids) {
    while (!ids.empty() && parts_.connected()) {
      parts_.SendIfFull();
      const size_t count = std::min(ids.size(), parts_.ValuesThatFit(sizeof(uint32_t)));
      narrow_ids_ = v1::AddNarrowIds(ids.first(count), *Piece().mutable_ids_u32());
      if (!narrow_ids_) break;
      parts_.CountBytes(count * sizeof(uint32_t));
      ids = ids.subspan(count);
    }
    return ids;
  }

  template <size_t kValueBytes, auto kColumn, auto kField>
  void EncodeColumn(const core::Answer& sample) {
    if ((sample.*kColumn).empty()) return;
    for (size_t question = 0; question < answers_.size(); ++question) {
      parts_.Append<kValueBytes>(answers_[question].*kColumn,
                                 [this] { return (Piece().*kField)(); });
    }
  }

  const core::Answers& answers_;
  const uint32_t query_;
  ReplyParts& parts_;
  bool narrow_ids_;  // Until the first id that does not fit.
  v1::Answers* piece_ = nullptr;
  size_t piece_part_ = 0;
};

void EncodeUnknownIds(const core::UnknownIds& unknown, ReplyParts& parts) {
  using Id = core::EntityId;
  v1::TickReply& part = parts.part();
  parts.Append<kFixedBytes, Id>(unknown.removes, [&] { return part.mutable_unknown_removes(); });
  parts.Append<kFixedBytes, Id>(unknown.patches, [&] { return part.mutable_unknown_patches(); });
  parts.Append<kFixedBytes, Id>(unknown.moves, [&] { return part.mutable_unknown_moves(); });
  parts.Append<kFixedBytes, Id>(unknown.placings, [&] { return part.mutable_unknown_placings(); });
}

void EncodeReceipt(const core::Receipt& receipt, ReplyParts& parts) {
  v1::TickReply& part = parts.part();
  parts.Append<kFixedBytes>(std::span(receipt.lost), [&] { return part.mutable_lost_ids(); });
  parts.Append<kFixedBytes>(std::span(receipt.held), [&] { return part.mutable_held_ids(); });
  for (const core::Whereabouts& run : receipt.whereabouts) {
    parts.SendIfFull();
    v1::Whereabouts& out = *part.add_whereabouts();
    out.set_track(run.track);
    AddAll(std::span(run.ids), *out.mutable_ids());
    AddAll(std::span(run.alongs), *out.mutable_alongs());
    AddAll(std::span(run.offsets), *out.mutable_offsets());
    AddAll(std::span(run.points), *out.mutable_points());
    parts.CountBytes(out.ByteSizeLong() + kVarint64Bytes);
  }
}

using IdColumn = std::span<const core::EntityId>;

// `later` are the columns that apply after the upserts.
size_t CountUnknown(core::World& world, const core::Writes& writes,
                    std::span<const IdColumn> later) {
  const core::World::View view = world.Read();
  const auto existed = [&view](core::EntityId id) { return view->FindRow(id) != core::kNone; };
  size_t unknown = 0;
  absl::flat_hash_set<core::EntityId> removed;
  for (const core::EntityId id : writes.removes) {
    if (!existed(id) || !removed.insert(id).second) ++unknown;
  }
  const absl::flat_hash_set<core::EntityId> upserted(writes.upserts.ids.begin(),
                                                     writes.upserts.ids.end());
  for (const IdColumn ids : later) {
    unknown += std::ranges::count_if(ids, [&](core::EntityId id) {
      return !upserted.contains(id) && (!existed(id) || removed.contains(id));
    });
  }
  return unknown;
}

}  // namespace

void EncodeResult(const core::TickResult& result, const ResultContext& context, ReplyParts& parts) {
  const bool narrow_ids = parts.part().narrow_ids();
  EncodeUnknownIds(result.unknown, parts);
  for (size_t query = 0; query < result.answers.size(); ++query) {
    AnswersEncoder(result.answers[query], query, parts, narrow_ids).Encode(context);
  }
  EncodeEvents(result.events, parts);
  EncodeReceipt(result.receipt, parts);
}

void EncodeWholeResult(const core::TickResult& result, const ResultContext& context,
                       v1::TickReply& reply) {
  const absl::Status too_large =
      absl::ResourceExhaustedError("answers: would take the reply to 4 MiB; use Tick or Ask");
  const auto never_full = [](const v1::TickReply&) { return false; };
  ReplyParts parts(reply, std::numeric_limits<size_t>::max(), never_full);
  EncodeUnknownIds(result.unknown, parts);

  size_t bytes = reply.ByteSizeLong();
  const auto last_piece_bytes = [&reply] {
    const size_t size = reply.answers().rbegin()->ByteSizeLong();
    return 1 + google::protobuf::io::CodedOutputStream::VarintSize64(size) + size;
  };
  for (size_t query = 0; query < result.answers.size(); ++query) {
    const core::Answers& answers = result.answers[query];
    // Leaves room for later queries to say that they did not fit.
    const size_t later = result.answers.size() - query - 1;
    const size_t later_errors = later * (kFramingBytes + too_large.message().size());
    const size_t most = kMaxReplyBytes - later * kBareErrorBytes;
    const size_t budget =
        std::min(most, kMaxReplyBytes - std::min(later_errors, kMaxReplyBytes / 2));
    if (bytes + answers.size() + answers.rows() * kFixedBytes < budget) {
      AnswersEncoder(answers, query, parts).Encode(context);
      if (const size_t total = bytes + last_piece_bytes(); total < budget) {
        bytes = total;
        continue;
      }
      reply.mutable_answers()->RemoveLast();
    }
    v1::Answers& refusal = *reply.add_answers();
    refusal.set_query(static_cast<uint32_t>(query));
    context.note_refusal(too_large);
    EncodeError(too_large, *refusal.mutable_error());
    if (bytes + last_piece_bytes() >= most) refusal.mutable_error()->clear_message();
    bytes += last_piece_bytes();
  }
}

absl::Status CheckReplyFits(core::World& world, const core::Tick& tick) {
  constexpr size_t kHeadingBytes = 128;
  const size_t others = kHeadingBytes + tick.queries.size() * kBareErrorBytes;
  if (others > kMaxReplyBytes) {
    return absl::ResourceExhaustedError("queries: they would take the reply to 4 MiB; use Tick");
  }
  const size_t most = (kMaxReplyBytes - others) / kFixedBytes;

  const core::Writes& writes = tick.writes;
  std::vector<IdColumn> later = {writes.moves.ids};
  for (const core::Patch& patch : writes.patches) later.emplace_back(patch.ids);
  for (const core::Placings& placings : writes.placings) later.emplace_back(placings.ids);
  size_t named = writes.removes.size();
  for (const IdColumn ids : later) named += ids.size();
  if (named <= most || CountUnknown(world, writes, later) <= most) return absl::OkStatus();
  return absl::ResourceExhaustedError(
      "tick: its unknown ids would take the reply to 4 MiB; use Tick");
}

}  // namespace ambit::server
