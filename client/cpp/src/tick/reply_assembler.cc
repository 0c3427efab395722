#include "client/cpp/src/tick/reply_assembler.h"

#include <algorithm>
#include <charconv>
#include <functional>
#include <mutex>
#include <numeric>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "absl/base/thread_annotations.h"
#include "client/cpp/src/access.h"
#include "client/cpp/src/answer_columns.h"
#include "client/cpp/src/columns.h"
#include "client/cpp/src/transport/wire_status.h"
#include "proto/wire/reader.h"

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

// Gives a query that failed as a whole its rows: none, or one of an unknown blocker.
void CompleteFailed(const AskedQuery& query, AnswersData& answers) {
  const size_t rows = query.asks_if_clear ? 1 : 0;
  answers.starts.assign(query.questions + 1, rows);
  const auto blank = [&](const core::Field& field, auto& column) {
    column.clear();
    PadRows(field, rows, answers.view.dimensions, column);
  };
  core::schema::AnswerColumns::ForEach(blank, answers);
  answers.ids.assign(rows, kUnknownBlocker);
}

// Works out what the wire leaves unsaid. Returns whether every answer's rows lie within the
// columns.
bool Complete(const AskedQuery& query, AnswersData& answers) {
  answers.status = ToStatus(answers.error);
  answers.failed.clear();
  if (answers.status.ok()) {
    answers.starts.resize(answers.counts.size() + 1);
    std::inclusive_scan(answers.counts.begin(), answers.counts.end(), answers.starts.begin() + 1,
                        std::plus(), answers.starts[0] = 0);
    for (const wire::Failure& failure : answers.failures) {
      const Status status = ToStatus(failure.error);
      for (const uint32_t question : failure.questions)
        answers.failed.push_back({question, status});
    }
    std::ranges::sort(answers.failed, {}, &AnswersData::Failure::question);
  } else {
    CompleteFailed(query, answers);
  }
  AnswersView& view = answers.view;
  view.all_answered = answers.status.ok() && answers.failed.empty();
  return answers.starts.size() == query.questions + 1 &&
         ShowColumns(answers, answers.starts.back(), view.dimensions, view.columns);
}

// The server numbers a refused query among those sent, and the game knows it by its ticket.
Status NamingTicket(const Status& refusal, const TickOutline& outline) {
  constexpr std::string_view kField = "queries[";
  const std::string& message = refusal.message();
  if (!message.starts_with(kField)) return refusal;
  size_t index = SIZE_MAX;
  const char* const rest =
      std::from_chars(message.data() + kField.size(), message.data() + message.size(), index).ptr;
  if (index >= outline.queries.size()) return refusal;
  return {refusal.code(),
          std::string(kField) + std::to_string(outline.queries[index].ticket) + rest};
}

// A ticket that no query has gets no answers.
void ListTickets(const TickOutline& outline, ReplyData& reply) {
  static const AnswersData kNone;
  Recycle(reply.tickets);
  const auto add = [&](uint32_t ticket, const AnswersData& answers, size_t first, size_t count) {
    if (ticket >= reply.tickets.size()) reply.tickets.resize(ticket + 1, {&kNone});
    const size_t rows = answers.starts[first + count] - answers.starts[first];
    reply.tickets[ticket] = {&answers, first, count, {0, rows}};
  };
  const uint32_t* joined = outline.joined_tickets.data();
  for (size_t i = 0; i < outline.queries.size(); ++i) {
    const AskedQuery& query = outline.queries[i];
    if (!query.joined) add(query.ticket, reply.answers[i], 0, query.questions);
    for (size_t question = 0; query.joined && question < query.questions; ++question) {
      add(*joined++, reply.answers[i], question, 1);
    }
  }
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

AnswersData* ReplyAssembler::Part::Pieces::PieceOf(size_t query) {
  if (query < used) return &(*all)[query];
  if (query > used) return nullptr;
  AnswersData& answers = used++ < all->size() ? (*all)[query] : all->emplace_back();
  core::schema::AnswerColumns::ForEach(
      [](const core::Field& /*field*/, auto& column) { Recycle(column); }, answers);
  Recycle(answers.counts, answers.starts, answers.failures);
  answers.error = {};
  answers.report = answers.widened = 0;
  return &answers;
}

bool ReplyAssembler::Read(std::span<const std::string_view> chunks, bool is_first) {
  if (is_first) {
    if (reply_ == nullptr) reply_ = recycler_->Exchange(nullptr);
    if (reply_ == nullptr) reply_ = std::make_unique<ReplyData>();
    part_.answers = {.all = &reply_->answers};
  }
  wire::Clear(part_);
  if (!wire::Reader(chunks, {.widen_ids = true}).Read(part_)) return false;
  ReplyData& reply = *reply_;
  if (is_first) {
    status_ = ToStatus(part_.error);
    reply.epoch = part_.epoch;
    reply.version = part_.version;
    reply.restoring = part_.restoring;
    reply.frame = part_.frame;
    reply.time = part_.time;
    Recycle(reply.unknown_removes, reply.unknown_patches, reply.unknown_moves,
            reply.unknown_placings, reply.unknown_obstacles);
  }
  Append(part_.unknown_removes, reply.unknown_removes);
  Append(part_.unknown_patches, reply.unknown_patches);
  Append(part_.unknown_moves, reply.unknown_moves);
  Append(part_.unknown_placings, reply.unknown_placings);
  Append(part_.unknown_obstacles, reply.unknown_obstacles);
  return true;
}

Result<Reply> ReplyAssembler::Finish(const TickOutline& outline, uint64_t lost_replies) {
  if (!status_.ok()) return NamingTicket(status_, outline);
  if (part_.answers.used != outline.queries.size()) return Malformed();
  ReplyData& reply = *reply_;
  reply.sequence = outline.sequence;
  reply.answers.resize(outline.queries.size());
  for (size_t query = 0; query < reply.answers.size(); ++query) {
    AnswersData& answers = reply.answers[query];
    answers.lost_replies = lost_replies;
    answers.view.dimensions = outline.dimensions;
    if (!Complete(outline.queries[query], answers)) return Malformed();
  }
  ListTickets(outline, reply);
  std::erase_if(reply.unknown_removes,
                [&](EntityId id) { return std::ranges::binary_search(outline.short_lived, id); });
  const auto recycle = [home = std::weak_ptr(recycler_)](ReplyData* released) {
    std::unique_ptr<ReplyData> data(released);
    if (const auto recycler = home.lock()) recycler->Exchange(std::move(data));
  };
  return Access::Make<Reply>(std::shared_ptr<ReplyData>(reply_.release(), recycle));
}

}  // namespace ambit::internal
