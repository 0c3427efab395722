#include "ambit/reply.h"

#include <algorithm>
#include <string>

#include "client/cpp/src/access.h"
#include "client/cpp/src/reply_data.h"

namespace ambit {

using internal::AnswersData;

const Status& Answers::status() const { return data_->status; }

size_t Answers::size() const { return data_->offsets.size() - 1; }

Answer Answers::operator[](size_t question) const {
  if (question >= size()) {
    internal::Abort("there is no question " + std::to_string(question) + " in a query of " +
                    std::to_string(size()));
  }
  if (!data_->status.ok()) return {.status = data_->status};
  const auto failure =
      std::ranges::lower_bound(data_->failures, question, {}, &AnswersData::Failure::question);
  if (failure != data_->failures.end() && failure->question == question) {
    return {.status = failure->status};
  }
  const size_t begin = data_->offsets[question];
  const size_t count = data_->offsets[question + 1] - begin;
  const auto rows_of = [=]<typename T>(const std::vector<T>& column, size_t width) {
    return column.empty() ? std::span<const T>()
                          : std::span(column).subspan(begin * width, count * width);
  };
  return {.count = count,
          .ids = rows_of(data_->ids, 1),
          .positions = rows_of(data_->positions, data_->dimensions),
          .radii = rows_of(data_->radii, 1),
          .tags = rows_of(data_->tags, 1),
          .distances = rows_of(data_->distances, 1)};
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
