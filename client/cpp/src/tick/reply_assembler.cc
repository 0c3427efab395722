#include "client/cpp/src/tick/reply_assembler.h"

#include <algorithm>
#include <mutex>
#include <span>
#include <utility>

#include "absl/base/thread_annotations.h"
#include "client/cpp/src/access.h"
#include "client/cpp/src/columns.h"
#include "client/cpp/src/transport/wire_status.h"

namespace ambit::internal {
namespace {

Status Malformed() { return {Code::kInternal, "the server's reply does not fit the tick"}; }

// Empties columns, and frees any that was far larger than its last use needed.
template <typename... Columns>
void Recycle(Columns&... columns) {
  constexpr size_t kAlwaysKept = size_t{1} << 16;
  const auto recycle = [](auto& column) {
    const bool wasteful = column.capacity() > kAlwaysKept + 4 * column.size();
    column.clear();
    if (wasteful) column.shrink_to_fit();
  };
  (recycle(columns), ...);
}

void AddNarrowIds(std::span<const uint32_t> narrow, AnswersData& answers) {
  // In blocks, so that the zeros that resize() writes never leave the cache.
  constexpr size_t kBlock = 1024;
  std::vector<EntityId>& ids = answers.ids;
  for (size_t first = 0; first < narrow.size(); first += kBlock) {
    const size_t count = std::min(kBlock, narrow.size() - first);
    ids.resize(ids.size() + count);
    EntityId* const out = &ids[ids.size() - count];
#pragma omp simd
    for (size_t i = 0; i < count; ++i) out[i] = narrow[first + i];
  }
  std::rotate(ids.begin() + answers.narrow_ids, ids.end() - narrow.size(), ids.end());
  answers.narrow_ids += narrow.size();
}

// Only a reply's last part gives up its memory, since an earlier one's would have to grow.
void AddPiece(wire::Answers& piece, bool is_last, AnswersData& answers) {
  if (Status error = ToStatus(piece.error); !error.ok()) answers.status = std::move(error);
  size_t rows = answers.starts.back();
  for (const uint32_t count : piece.counts) answers.starts.push_back(rows += count);
  for (const wire::Failure& failure : piece.failures) {
    const Status status = ToStatus(failure.error);
    for (const uint32_t question : failure.questions)
      answers.failures.push_back({question, status});
  }
  if (piece.report != 0) answers.report = piece.report;
  AddNarrowIds(piece.ids_u32, answers);
  const auto join = [is_last](const core::Field& /*field*/, auto& column, auto& values) {
    if (!values.empty()) is_last ? Join(values, column) : Append(values, column);
  };
  core::ForEachField(join, answers, piece);
}

// Gives a query that failed as a whole its rows: none, or one of an unknown blocker.
void CompleteFailed(const AskedQuery& query, AnswersData& answers) {
  const size_t rows = query.asks_if_clear ? 1 : 0;
  answers.starts.assign(query.questions + 1, rows);
  answers.only_ids = false;
  const auto blank = [&](const core::Field& field, auto& column) {
    column.clear();
    PadRows(field, rows, answers.dimensions, column);
  };
  core::ForEachField(blank, answers);
  answers.ids.assign(rows, kUnknownBlocker);
}

// Returns whether every answer's rows lie within the columns.
bool Complete(const AskedQuery& query, AnswersData& answers) {
  if (!answers.status.ok()) {
    CompleteFailed(query, answers);
    return true;
  }
  std::ranges::sort(answers.failures, {}, &AnswersData::Failure::question);
  bool fits = answers.starts.size() == query.questions + 1;
  size_t values = 0;
  const auto measure = [&](const core::Field& field, const auto& column) {
    values += column.size();
    fits = fits && (column.empty() ||
                    column.size() == answers.starts.back() * field.Width(answers.dimensions));
  };
  core::ForEachField(measure, answers);
  answers.only_ids = values == answers.ids.size();
  return fits;
}

// Moves each query's answers to the index of its ticket. A ticket that no query has gets none.
void OrderByTicket(std::span<const AskedQuery> queries, std::vector<AnswersData>& answers) {
  size_t tickets = 0;
  bool in_order = true;
  for (size_t i = 0; i < queries.size(); ++i) {
    tickets = std::max<size_t>(tickets, queries[i].ticket + 1);
    in_order &= queries[i].ticket == i;
  }
  if (in_order) return;
  std::vector<AnswersData> ordered(tickets);
  for (AnswersData& none : ordered) none.starts = {0};
  for (size_t i = 0; i < queries.size(); ++i) ordered[queries[i].ticket] = std::move(answers[i]);
  answers = std::move(ordered);
}

}  // namespace

// Holds one spare reply. A Reply may be released on any thread, and may outlive its World.
class ReplyAssembler::Recycler {
 public:
  std::unique_ptr<ReplyData> Exchange(std::unique_ptr<ReplyData> data) {
    const std::lock_guard lock(mutex_);
    return std::exchange(spare_, std::move(data));
  }

 private:
  std::mutex mutex_;
  std::unique_ptr<ReplyData> spare_ ABSL_GUARDED_BY(mutex_);
};

ReplyAssembler::ReplyAssembler() : recycler_(std::make_shared<Recycler>()) {}

void ReplyAssembler::Begin(const ReplyPart& first, TickOutline outline, uint64_t lost_replies) {
  std::unique_ptr<ReplyData> spare = recycler_->Exchange(nullptr);
  if (spare == nullptr) spare = std::make_unique<ReplyData>();
  reply_.reset(spare.release(), [home = std::weak_ptr(recycler_)](ReplyData* released) {
    std::unique_ptr<ReplyData> data(released);
    if (const auto recycler = home.lock()) recycler->Exchange(std::move(data));
  });
  outline_ = std::move(outline);
  status_ = ToStatus(first.error);

  ReplyData& reply = *reply_;
  reply.sequence = first.sequence;
  reply.epoch = first.epoch;
  reply.version = first.version;
  reply.restoring = first.restoring;
  reply.frame = first.frame;
  reply.time = first.time;
  Recycle(reply.unknown_removes, reply.unknown_patches, reply.unknown_moves,
          reply.unknown_placings);
  reply.answers.resize(outline_.queries.size());
  for (AnswersData& answers : reply.answers) {
    Recycle(answers.starts, answers.failures);
    core::ForEachField([](const core::Field& /*field*/, auto& column) { Recycle(column); },
                       answers);
    answers.report = answers.narrow_ids = 0;
    answers.lost_replies = lost_replies;
    answers.status = {};
    answers.dimensions = outline_.dimensions;
    answers.starts.push_back(0);
  }
}

void ReplyAssembler::Add(ReplyPart& part) {
  Append(part.unknown_removes, reply_->unknown_removes);
  Append(part.unknown_patches, reply_->unknown_patches);
  Append(part.unknown_moves, reply_->unknown_moves);
  Append(part.unknown_placings, reply_->unknown_placings);
  for (wire::Answers& piece : std::span(part.answers.all).first(part.answers.used)) {
    if (piece.query < reply_->answers.size()) {
      AddPiece(piece, !part.more, reply_->answers[piece.query]);
    } else {
      status_ = Malformed();
    }
  }
}

Result<Reply> ReplyAssembler::Finish() {
  std::shared_ptr<ReplyData> reply = std::move(reply_);
  if (!status_.ok()) return status_;
  for (size_t query = 0; query < reply->answers.size(); ++query) {
    if (!Complete(outline_.queries[query], reply->answers[query])) return Malformed();
  }
  OrderByTicket(outline_.queries, reply->answers);
  std::erase_if(reply->unknown_removes, [this](EntityId id) {
    return std::ranges::binary_search(outline_.short_lived, id);
  });
  return Access::Make<Reply>(std::move(reply));
}

}  // namespace ambit::internal
