#include "ambit/reply.h"

#include <algorithm>
#include <string>

#include "client/cpp/src/access.h"
#include "client/cpp/src/reply_data.h"

namespace ambit {

namespace {

using internal::AnswersData;

const Status& StatusOf(const AnswersData& answers, size_t question) {
  const auto failure =
      std::ranges::lower_bound(answers.failures, question, {}, &AnswersData::Failure::question);
  const bool failed_alone = failure != answers.failures.end() && failure->question == question;
  return failed_alone && answers.status.ok() ? failure->status : answers.status;
}

}  // namespace

const Status& Answers::status() const { return data_->status; }

size_t Answers::size() const { return data_->offsets.size() - 1; }

uint64_t Answers::report() const { return data_->report; }

Answer Answers::operator[](size_t question) const {
  if (question >= size()) {
    internal::Abort("there is no question " + std::to_string(question) + " in a query of " +
                    std::to_string(size()));
  }
  Answer answer;
  if (const Status& status = StatusOf(*data_, question); !status.ok()) {
    answer.status = status;
    return answer;
  }
  const size_t begin = data_->offsets[question];
  const size_t count = data_->offsets[question + 1] - begin;
  answer.count = count;
  internal::ForEachColumn(*data_, [&](const auto& column, size_t width, auto view, auto) {
    if (!column.empty()) answer.*view = {column.data() + begin * width, count * width};
  });
  return answer;
}

Answers Reply::operator[](QueryTicket ticket) const {
  if (ticket.index >= data_->answers.size()) internal::Abort("the ticket is from another tick");
  return internal::Access::Make<Answers>(&data_->answers[ticket.index]);
}

uint64_t Reply::sequence() const { return data_->sequence; }
uint64_t Reply::epoch() const { return data_->epoch; }
uint64_t Reply::version() const { return data_->version; }
std::optional<uint64_t> Reply::frame() const { return data_->frame; }
std::optional<double> Reply::time() const { return data_->time; }

std::span<const EntityId> Reply::unknown_removes() const { return data_->unknown_removes; }
std::span<const EntityId> Reply::unknown_patches() const { return data_->unknown_patches; }
std::span<const EntityId> Reply::unknown_moves() const { return data_->unknown_moves; }

}  // namespace ambit
