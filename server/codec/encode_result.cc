#include "server/codec/encode_result.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "core/base/prefetch.h"
#include "core/world/snapshot.h"
#include "proto/wire/reader.h"
#include "server/codec/encode_events.h"
#include "server/codec/errors.h"
#include "server/limits/limits.h"

namespace ambit::server {
namespace {

using ReplyFields = wire::schema::TickReply;
using AnswerFields = wire::schema::Answers;

bool FitIn32Bits(std::span<const core::EntityId> ids) {
  uint64_t bits = 0;
#pragma omp simd reduction(| : bits)
  for (size_t i = 0; i < ids.size(); ++i) bits |= ids[i];
  return bits <= UINT32_MAX;
}

// Writes one query's answers column by column, with a piece in each part that they reach.
class AnswersEncoder {
 public:
  AnswersEncoder(const core::Answers& answers, size_t query, ReplyParts& parts)
      : answers_(answers), query_(query), parts_(parts) {}

  void Encode(const ResultContext& context, bool narrow_ids) {
    parts_.Open(ReplyFields::kAnswers, [this] { parts_.part().Put(AnswerFields::kQuery, query_); });
    context.note_refusal(answers_.status());
    if (answers_.status().ok()) {
      parts_.part().Put(AnswerFields::kReport, answers_.report());
      EncodeCounts(context);
      EncodeColumns(narrow_ids);
    } else {
      parts_.part().Put(AnswerFields::kError, ErrorOf(answers_.status()));
    }
    parts_.Close();
  }

 private:
  // One column of each shard.
  template <typename Column>
  using Shards = absl::InlinedVector<const Column*, 16>;

  // Also writes the failures.
  void EncodeCounts(const ResultContext& context) {
    std::vector<uint32_t> counts(answers_.size());
    std::map<core::Outcome, std::vector<uint32_t>> failed;
    size_t rows = 0;
    size_t strays = 0;
    for (uint32_t question = 0; question < counts.size(); ++question) {
      const core::Answers::Entry& entry = answers_.entries()[question];
      counts[question] = entry.count;
      strays |= entry.count * ((entry.begin ^ rows) | entry.shard);
      rows += entry.count;
      if (entry.outcome != core::Outcome::kAnswered) failed[entry.outcome].push_back(question);
    }
    in_order_ = strays == 0 && rows == answers_.rows();
    parts_.Put(AnswerFields::kCounts, counts);
    for (const auto& [outcome, questions] : failed) {
      const absl::Status status = core::OutcomeStatus(outcome, context.limits);
      if (absl::IsResourceExhausted(status)) context.note_refusal(status);
      parts_.Open(AnswerFields::kFailures,
                  [&] { parts_.part().Put(wire::schema::Failure::kError, ErrorOf(status)); });
      parts_.Put(wire::schema::Failure::kQuestions, questions);
      parts_.Close();
    }
  }

  void EncodeColumns(bool narrow_ids) {
    const auto first = std::ranges::find_if(answers_.entries(), &core::Answers::Entry::count);
    if (first == answers_.entries().end()) return;
    // Any shard with rows shows which columns there are.
    const core::AnswerColumns& sample = answers_.shards()[first->shard];
    if (!sample.narrow_ids.empty()) {
      Shards<core::Buffer<uint32_t>> shards;
      for (const core::AnswerColumns& shard : answers_.shards())
        shards.push_back(&shard.narrow_ids);
      EncodeColumn(narrow_ids ? AnswerFields::kIdsU32 : AnswerFields::kIds, shards);
    }
    core::ForEachField(
        [&]<typename Column>(const core::Field& field, const Column& column) {
          if (column.empty()) return;
          const bool narrows = narrow_ids && &field == &AnswerFields::kIds;
          EncodeColumn(narrows ? AnswerFields::kIdsU32 : field, ShardsOf<Column>(field));
        },
        sample);
  }

  template <typename Column>
  Shards<Column> ShardsOf(const core::Field& wanted) const {
    Shards<Column> shards;
    const auto find = [&]<typename Other>(const core::Field& field, const Other& column) {
      if constexpr (std::is_same_v<Other, Column>) {
        if (&field == &wanted) shards.push_back(&column);
      }
    };
    for (const core::AnswerColumns& shard : answers_.shards()) core::ForEachField(find, shard);
    return shards;
  }

  // If `field` is `ids_u32`, the ids from the first answer that does not fit there go in `ids`.
  template <typename Column>
  void EncodeColumn(const core::Field& field, const Shards<Column>& shards) {
    const std::span<const core::Answers::Entry> entries = answers_.entries();
    const size_t width = field.Width(answers_.dimensions());
    const auto rows_of = [&](size_t question) {
      return entries[question].RowsOf(*shards[entries[question].shard], width);
    };
    if constexpr (core::Numbers<Column>) {
      const core::Field* open = &field;
      constexpr size_t kValueBytes = sizeof(*shards[0]->data());
      bool whole = in_order_;
      if constexpr (std::is_same_v<Column, core::Buffer<core::EntityId>>) {
        if (whole && open == &AnswerFields::kIdsU32) {
          if ((*shards[0])[0] > UINT32_MAX) return parts_.Put(AnswerFields::kIds, *shards[0]);
          whole = FitIn32Bits(*shards[0]);
        }
      }
      if (whole) return parts_.Put(field, *shards[0]);
      absl::InlinedVector<std::span<const std::byte>, 16> bytes;
      for (const Column* shard : shards) bytes.push_back(std::as_bytes(std::span(*shard)));
      const size_t row_bytes = width * kValueBytes;
      const bool short_answers = answers_.rows() * row_bytes < 24 * entries.size();
      parts_.Open(field);
      for (size_t question = 0; question < entries.size(); ++question) {
        if (kValueBytes == wire::FixedBytes(*open)) {
          question = short_answers ? CopyWhileTheyFit<32, 1>(bytes.data(), row_bytes, question)
                                   : CopyWhileTheyFit<128, 6>(bytes.data(), row_bytes, question);
        }
        if (question == entries.size()) break;
        if constexpr (std::is_same_v<Column, core::Buffer<core::EntityId>>) {
          if (open == &AnswerFields::kIdsU32 && !FitIn32Bits(rows_of(question))) {
            parts_.Close();
            parts_.Open(*(open = &AnswerFields::kIds));
          }
        }
        parts_.Append(rows_of(question));
      }
      parts_.Close();
    } else {
      for (size_t question = 0; question < entries.size(); ++question) {
        parts_.Put(field, rows_of(question));
      }
    }
  }

  // Copies the rows of the questions from `first` on in whole blocks, which spares a short answer
  // the branches of memcpy(). Returns the first question that would pass the part's end or its
  // shard's. It fetches `kLines` cache lines of each answer ahead.
  template <size_t kBlock, size_t kLines>
  [[gnu::noinline]] size_t CopyWhileTheyFit(const std::span<const std::byte>* shards,
                                            size_t row_bytes, size_t first) {
    constexpr size_t kAhead = 72 / kLines;
    const core::Answers::Entry* const entries = answers_.entries().data();
    const core::Answers::Entry* const last = entries + answers_.size() - 1;
    wire::Writer& part = parts_.part();
    char* const start = part.spare().data();
    char* out = start;
    char* const end = out + std::min(parts_.room(), part.spare().size());
    const core::Answers::Entry* entry = entries + first;
    for (; entry <= last; ++entry) {
      // The questions were answered in another order, so each answer is a cache miss.
      const core::Answers::Entry& later = entry[std::min<size_t>(kAhead, last - entry)];
      const std::span<const std::byte> later_shard = shards[later.shard];
      for (size_t line = 0; line < kLines; ++line) {
        const size_t at = later.begin * row_bytes + std::min(64 * line, later.count * row_bytes);
        core::FetchLine(later_shard.data() + std::min(at, later_shard.size()));
      }
      const std::span<const std::byte> shard = shards[entry->shard];
      const size_t offset = entry->begin * row_bytes;
      const size_t bytes = entry->count * row_bytes;
      // A client can see past a message's end, so only this query's rows may be copied there.
      if (std::cmp_greater(bytes + kBlock, end - out) || offset + bytes + kBlock > shard.size()) {
        if (bytes == 0) continue;
        break;
      }
      size_t at = 0;
      do {
        std::memcpy(out + at, shard.data() + offset + at, kBlock);
      } while ((at += kBlock) < bytes);
      out += bytes;
    }
    part.Advance(out - start);
    return entry - entries;
  }

  const core::Answers& answers_;
  const size_t query_;
  ReplyParts& parts_;
  bool in_order_ = false;  // The first shard has all the rows, question by question.
};

void EncodeUnknownIds(const core::UnknownIds& unknown, ReplyParts& parts) {
  parts.Put(ReplyFields::kUnknownRemoves, unknown.removes);
  parts.Put(ReplyFields::kUnknownPatches, unknown.patches);
  parts.Put(ReplyFields::kUnknownMoves, unknown.moves);
  parts.Put(ReplyFields::kUnknownPlacings, unknown.placings);
  parts.Put(ReplyFields::kUnknownObstacles, unknown.obstacles);
}

void EncodeReceipt(const core::Receipt& receipt, ReplyParts& parts) {
  parts.Put(ReplyFields::kLostIds, receipt.lost);
  parts.Put(ReplyFields::kHeldIds, receipt.held);
  parts.Put(ReplyFields::kLeftOut, receipt.left_out);
  for (const auto& definition : receipt.definitions) {
    if (parts.connected()) parts.Put(ReplyFields::kNews, std::array{definition()});
  }
  parts.Put(ReplyFields::kNews, receipt.news);
  for (const core::Whereabouts& run : receipt.whereabouts) {
    parts.Open(ReplyFields::kWhereabouts);
    wire::schema::Whereabouts::ForEach(
        [&](const core::Field& field, const auto& member) { parts.part().Put(field, member); },
        run);
    parts.Close();
  }
}

using IdColumn = std::span<const core::EntityId>;

// How many unknown ids the reply would list. `later` are the ids of the writes that apply after the
// upserts.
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

void EncodeResult(const core::TickResult& result, const ResultContext& context, bool narrow_ids,
                  ReplyParts& parts) {
  EncodeUnknownIds(result.unknown, parts);
  for (size_t query = 0; query < result.answers.size(); ++query) {
    AnswersEncoder(result.answers[query], query, parts).Encode(context, narrow_ids);
  }
  EncodeEvents(ReplyFields::kEvents, result.events, parts);
  EncodeReceipt(result.receipt, parts);
}

void EncodeWholeResult(const core::TickResult& result, const ResultContext& context,
                       ReplyParts& parts) {
  // Covers the tags and lengths of a piece with an error, and of their fields.
  constexpr size_t kFramingBytes = 48;
  const absl::Status too_large =
      absl::ResourceExhaustedError("answers: would take the reply to 4 MiB; use Tick or Ask");
  EncodeUnknownIds(result.unknown, parts);
  wire::Writer& reply = parts.part();
  for (size_t query = 0; query < result.answers.size(); ++query) {
    const core::Answers& answers = result.answers[query];
    // Leaves room for later queries to say that they did not fit.
    const size_t later = result.answers.size() - query - 1;
    const size_t later_errors = later * (kFramingBytes + too_large.message().size());
    const size_t most = kMaxReplyBytes - later * kBareErrorBytes;
    const size_t budget =
        std::min(most, kMaxReplyBytes - std::min(later_errors, kMaxReplyBytes / 2));
    const size_t before = reply.size();
    if (before + answers.size() + answers.rows() * sizeof(core::EntityId) < budget) {
      AnswersEncoder(answers, query, parts).Encode(context, /*narrow_ids=*/false);
      if (reply.size() < budget) continue;
    }
    context.note_refusal(too_large);
    const auto refuse = [&](const wire::Error& error) {
      reply.Truncate(before);
      parts.Open(ReplyFields::kAnswers);
      reply.Put(AnswerFields::kQuery, query);
      reply.Put(AnswerFields::kError, error);
      parts.Close();
    };
    refuse(ErrorOf(too_large));
    if (reply.size() >= most) refuse({.code = too_large.raw_code()});
  }
}

std::optional<wire::Writers> WritersIfChanged(const core::WriterList& writers,
                                              core::WriterList& sent) {
  if (writers == sent) return std::nullopt;
  sent = writers;
  return wire::Writers{*writers};
}

absl::Status CheckReplyFits(core::World& world, const core::Tick& tick) {
  constexpr size_t kHeadingBytes = 128;
  const size_t others = kHeadingBytes + tick.queries.size() * kBareErrorBytes;
  if (others > kMaxReplyBytes) {
    return absl::ResourceExhaustedError("queries: they would take the reply to 4 MiB; use Tick");
  }
  const size_t most = (kMaxReplyBytes - others) / sizeof(core::EntityId);

  const core::Writes& writes = tick.writes;
  size_t obstacles = 0;  // Each may be unknown.
  for (const core::LevelEdit& edit : writes.level)
    obstacles += edit.removes.size() + edit.patch.ids.size();
  std::vector<IdColumn> later = {writes.moves.ids};
  for (const core::Patch& patch : writes.patches) later.emplace_back(patch.ids);
  for (const core::Placings& placings : writes.placings) later.emplace_back(placings.ids);
  size_t named = obstacles + writes.removes.size();
  for (const IdColumn ids : later) named += ids.size();
  if (named <= most || obstacles + CountUnknown(world, writes, later) <= most)
    return absl::OkStatus();
  return absl::ResourceExhaustedError(
      "tick: its unknown ids would take the reply to 4 MiB; use Tick");
}

}  // namespace ambit::server
