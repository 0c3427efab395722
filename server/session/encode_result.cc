#include "server/session/encode_result.h"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <map>
#include <span>
#include <vector>

#include "server/session/columns.h"
#include "server/session/errors.h"
#include "server/session/limits.h"

namespace ambit::server {
namespace {

// Covers the tags and lengths of an error or a failure and of their fields.
constexpr size_t kFramingBytes = 48;
// The same for a piece of answers with every column.
constexpr size_t kPieceFramingBytes = 128;

// The type picks one of the accessor's overloads.
constexpr WireNames* (v1::Answers::*kBodiesField)() = &v1::Answers::mutable_bodies;

// Writes one query's answers column by column, starting a piece in each part that they reach.
class AnswersEncoder {
 public:
  AnswersEncoder(const core::Answers& answers, size_t query, ReplyParts& parts)
      : answers_(answers), query_(static_cast<uint32_t>(query)), parts_(parts) {}

  void Encode(const core::Limits& limits) {
    parts_.MakeRoom();
    StartPiece();
    if (!answers_.status().ok()) return SetError(answers_.status(), *piece_->mutable_error());
    piece_->set_report(answers_.report());

    std::vector<uint32_t> counts(answers_.size());
    std::map<core::Outcome, std::vector<uint32_t>> failed;
    core::Answer sample;  // Any answer with rows shows which columns there are.
    for (uint32_t question = 0; question < counts.size(); ++question) {
      const core::Answer answer = answers_[question];
      counts[question] = answer.count;
      if (answer.outcome != core::Outcome::kAnswered) failed[answer.outcome].push_back(question);
      if (sample.count == 0) sample = answer;
    }
    parts_.Append<kVarint32Bytes, uint32_t>(counts, [this] { return Piece().mutable_counts(); });
    for (const auto& [outcome, questions] : failed) {
      EncodeFailure(core::OutcomeStatus(outcome, limits), questions);
    }
    using core::Answer;
    EncodeColumn<kFixedBytes, &Answer::ids, &v1::Answers::mutable_ids>(sample);
    EncodeColumn<kFixedBytes, &Answer::positions, &v1::Answers::mutable_positions>(sample);
    EncodeColumn<kFixedBytes, &Answer::radii, &v1::Answers::mutable_radii>(sample);
    EncodeColumn<kVarint64Bytes, &Answer::tags, &v1::Answers::mutable_tags>(sample);
    EncodeColumn<kFixedBytes, &Answer::distances, &v1::Answers::mutable_distances>(sample);
    EncodeColumn<kFixedBytes, &Answer::velocities, &v1::Answers::mutable_velocities>(sample);
    EncodeColumn<kFixedBytes, &Answer::orientations, &v1::Answers::mutable_orientations>(sample);
    EncodeColumn<kNameBytes, &Answer::bodies, kBodiesField>(sample);
    EncodeColumn<kFixedBytes, &Answer::fractions, &v1::Answers::mutable_fractions>(sample);
    EncodeColumn<kFixedBytes, &Answer::times, &v1::Answers::mutable_times>(sample);
    EncodeColumn<kFixedBytes, &Answer::other_ids, &v1::Answers::mutable_other_ids>(sample);
    EncodeColumn<kBoolBytes, &Answer::begun, &v1::Answers::mutable_begun>(sample);
    EncodeColumn<kVarint32Bytes, &Answer::first_spheres, &v1::Answers::mutable_first_spheres>(
        sample);
    EncodeColumn<kVarint32Bytes, &Answer::second_spheres, &v1::Answers::mutable_second_spheres>(
        sample);
    EncodeColumn<kFixedBytes, &Answer::contact_points, &v1::Answers::mutable_contact_points>(
        sample);
    EncodeColumn<kFixedBytes, &Answer::normals, &v1::Answers::mutable_normals>(sample);
    EncodeColumn<kFixedBytes, &Answer::depths, &v1::Answers::mutable_depths>(sample);
  }

 private:
  void StartPiece() {
    piece_ = parts_.part().add_answers();
    piece_->set_query(query_);
    piece_part_ = parts_.parts_sent();
    parts_.Charge(kPieceFramingBytes);
  }

  v1::Answers& Piece() {
    if (piece_part_ != parts_.parts_sent()) StartPiece();
    return *piece_;
  }

  void SetError(const absl::Status& status, v1::Error& error) {
    EncodeError(status, error);
    parts_.Charge(kFramingBytes + error.message().size());
  }

  void EncodeFailure(const absl::Status& status, std::span<const uint32_t> questions) {
    parts_.Append<kVarint32Bytes>(questions, [&] {
      v1::Failure& failure = *Piece().add_failures();
      SetError(status, *failure.mutable_error());
      return failure.mutable_questions();
    });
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
  v1::Answers* piece_ = nullptr;
  size_t piece_part_ = 0;
};

void EncodeUnknownIds(const core::UnknownIds& unknown, ReplyParts& parts) {
  using Id = core::EntityId;
  v1::TickReply& part = parts.part();
  parts.Append<kFixedBytes, Id>(unknown.removes, [&] { return part.mutable_unknown_removes(); });
  parts.Append<kFixedBytes, Id>(unknown.patches, [&] { return part.mutable_unknown_patches(); });
  parts.Append<kFixedBytes, Id>(unknown.moves, [&] { return part.mutable_unknown_moves(); });
}

}  // namespace

void EncodeResult(const core::TickResult& result, const core::Limits& limits, ReplyParts& parts) {
  EncodeUnknownIds(result.unknown, parts);
  for (size_t query = 0; query < result.answers.size(); ++query) {
    AnswersEncoder(result.answers[query], query, parts).Encode(limits);
  }
}

void EncodeWholeResult(const core::TickResult& result, const core::Limits& limits,
                       v1::TickReply& reply) {
  const absl::Status too_large =
      absl::ResourceExhaustedError("answers: would take the reply to 4 MiB; use Tick or Ask");
  const auto never_full = [](const v1::TickReply&) { return false; };
  ReplyParts parts(reply, std::numeric_limits<size_t>::max(), never_full);
  EncodeUnknownIds(result.unknown, parts);

  size_t bytes = reply.ByteSizeLong();
  const auto last_piece_bytes = [&reply] {
    constexpr size_t kTagAndLengthBytes = 1 + kVarint32Bytes;
    return kTagAndLengthBytes + reply.answers().rbegin()->ByteSizeLong();
  };
  for (size_t query = 0; query < result.answers.size(); ++query) {
    const core::Answers& answers = result.answers[query];
    // Leaves room for later queries to say that they did not fit.
    const size_t later_errors =
        (result.answers.size() - query - 1) * (kFramingBytes + too_large.message().size());
    const size_t budget = kMaxReplyBytes - std::min(later_errors, kMaxReplyBytes / 2);
    if (bytes + answers.size() + answers.rows() * kFixedBytes < budget) {
      AnswersEncoder(answers, query, parts).Encode(limits);
      if (const size_t total = bytes + last_piece_bytes(); total < budget) {
        bytes = total;
        continue;
      }
      reply.mutable_answers()->RemoveLast();
    }
    v1::Answers& refusal = *reply.add_answers();
    refusal.set_query(static_cast<uint32_t>(query));
    EncodeError(too_large, *refusal.mutable_error());
    bytes += last_piece_bytes();
  }
}

}  // namespace ambit::server
