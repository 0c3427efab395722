#include "client/cpp/src/tick/reply_assembler.h"

#include <algorithm>
#include <mutex>
#include <string>
#include <type_traits>
#include <utility>

#include "absl/base/thread_annotations.h"
#include "client/cpp/src/access.h"
#include "client/cpp/src/transport/wire_status.h"
#include "proto/widen.h"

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

template <typename From, typename To>
void Append(const google::protobuf::RepeatedField<From>& piece, std::vector<To>& column) {
  v1::AppendWidened(piece, column);
}

void Append(const google::protobuf::RepeatedPtrField<std::string>& piece,
            std::vector<std::string>& column) {
  column.insert(column.end(), piece.begin(), piece.end());
}

void Append(const google::protobuf::RepeatedField<int>& piece, std::vector<Surface>& column) {
  for (const int surface : piece) column.push_back(static_cast<Surface>(surface));
}

void AppendOrientations(const v1::Answers& piece, AnswersData& answers) {
  std::vector<double>& q = answers.unfinished_orientation;
  for (const double value : piece.orientations()) {
    q.push_back(value);
    if (q.size() < 4) continue;
    answers.orientations.push_back(Quaternion::FromWxyz(q[0], q[1], q[2], q[3]));
    q.clear();
  }
}

void AppendPiece(const v1::Answers& piece, AnswersData& answers) {
  if (piece.has_error()) answers.status = ToStatus(piece.error());
  size_t rows = answers.starts.back();
  for (const uint32_t count : piece.counts()) answers.starts.push_back(rows += count);
  for (const v1::Failure& failure : piece.failures()) {
    const Status status = ToStatus(failure.error());
    for (const uint32_t question : failure.questions()) {
      answers.failures.push_back({question, status});
    }
  }
  if (piece.report() != 0) answers.report = piece.report();
  Append(piece.ids_u32(), answers.ids);
  ForEachColumn(answers, [&]<typename T>(std::vector<T>& column, size_t, auto, auto read) {
    if constexpr (std::is_same_v<T, Quaternion>) {
      AppendOrientations(piece, answers);
    } else {
      Append(read(piece), column);
    }
  });
}

// Gives a query that failed as a whole its rows: none, or one of an unknown blocker.
void CompleteFailed(const AskedQuery& query, AnswersData& answers) {
  const size_t rows = query.asks_if_clear ? 1 : 0;
  answers.starts.assign(query.questions + 1, rows);
  answers.only_ids = false;
  ForEachColumn(answers,
                [&](auto& column, size_t width, auto, auto) { column.assign(rows * width, {}); });
  answers.ids.assign(rows, kUnknownBlocker);
}

// Returns whether every answer's rows lie within the columns.
bool Complete(const AskedQuery& query, AnswersData& answers) {
  if (!answers.status.ok()) {
    CompleteFailed(query, answers);
    return true;
  }
  std::ranges::sort(answers.failures, {}, &AnswersData::Failure::question);
  bool fits =
      answers.starts.size() == query.questions + 1 && answers.unfinished_orientation.empty();
  size_t values = 0;
  ForEachColumn(answers, [&](const auto& column, size_t width, auto, auto) {
    values += column.size();
    fits = fits && (column.empty() || column.size() == answers.starts.back() * width);
  });
  answers.only_ids = values == answers.ids.size();
  return fits;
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

void ReplyAssembler::Begin(const v1::TickReply& first, TickOutline outline, uint64_t lost_replies) {
  std::unique_ptr<ReplyData> spare = recycler_->Exchange(nullptr);
  if (spare == nullptr) spare = std::make_unique<ReplyData>();
  reply_.reset(spare.release(), [home = std::weak_ptr(recycler_)](ReplyData* released) {
    std::unique_ptr<ReplyData> data(released);
    if (const auto recycler = home.lock()) recycler->Exchange(std::move(data));
  });
  outline_ = std::move(outline);
  status_ = RefusalIn(first);

  ReplyData& reply = *reply_;
  reply.sequence = first.sequence();
  reply.epoch = first.epoch();
  reply.version = first.version();
  reply.restoring = first.restoring();
  reply.frame = first.has_frame() ? std::optional(first.frame()) : std::nullopt;
  reply.time = first.has_time() ? std::optional(first.time()) : std::nullopt;
  Recycle(reply.unknown_removes, reply.unknown_patches, reply.unknown_moves,
          reply.unknown_placings);
  reply.answers.resize(outline_.queries.size());
  for (AnswersData& answers : reply.answers) {
    Recycle(answers.starts, answers.failures, answers.unfinished_orientation);
    ForEachColumn(answers, [](auto& column, size_t, auto, auto) { Recycle(column); });
    answers.report = 0;
    answers.lost_replies = lost_replies;
    answers.status = {};
    answers.dimensions = outline_.dimensions;
    answers.starts.push_back(0);
  }
}

void ReplyAssembler::Add(const v1::TickReply& part) {
  Append(part.unknown_removes(), reply_->unknown_removes);
  Append(part.unknown_patches(), reply_->unknown_patches);
  Append(part.unknown_moves(), reply_->unknown_moves);
  Append(part.unknown_placings(), reply_->unknown_placings);
  for (const v1::Answers& piece : part.answers()) {
    if (piece.query() < reply_->answers.size()) {
      AppendPiece(piece, reply_->answers[piece.query()]);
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
  std::erase_if(reply->unknown_removes, [this](EntityId id) {
    return std::ranges::binary_search(outline_.short_lived, id);
  });
  return Access::Make<Reply>(std::move(reply));
}

}  // namespace ambit::internal
