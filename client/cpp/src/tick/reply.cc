#include "ambit/reply.h"

#include <algorithm>
#include <string>

#include "client/cpp/src/access.h"
#include "client/cpp/src/tick/reply_data.h"

namespace ambit {

namespace {

void Require(bool has_row, const char* column, size_t row) {
  if (!has_row)
    internal::Abort("the answer has no " + (column + (" for row " + std::to_string(row))));
}

}  // namespace

TrackPosition Answer::place(size_t row) const {
  Require(row < std::min({track_distances.size(), crosses.size(), alongs.size(), offsets.size(),
                          surfaces.size()}),
          "place", row);
  return {track_distances[row], crosses[row], alongs[row], offsets[row], surfaces[row]};
}

GroundPoint Answer::ground_point(size_t row) const {
  Require(row < ground_points.size() / 2, "ground point", row);
  return {ground_points[2 * row], ground_points[2 * row + 1]};
}

std::optional<Passing> Answer::passing() const {
  if (count == 0) return std::nullopt;
  Require(!ids.empty() && !gaps.empty() && !gap_distances.empty() && !free_widths.empty() &&
              !steering_points.empty(),
          "overtake", 0);
  return Passing{.ahead = ids[0],
                 .gap = gaps[0],
                 .gap_distance = gap_distances[0],
                 .left = {free_widths[0], {steering_points[0], steering_points[1]}},
                 .right = {free_widths[1], {steering_points[2], steering_points[3]}}};
}

Answers::Answers(const internal::TicketData* data)
    : data_(data),
      view_(&data->answers->view),
      starts_(data->answers->starts.data() + data->first),
      size_(data->questions) {}

const Status& Answers::status() const { return data_->answers->status; }

uint64_t Answers::report() const { return data_->answers->report; }

const Status& Answers::StatusOf(size_t question) const {
  if (question >= size()) {
    internal::Abort("there is no question " + std::to_string(question) + " in a query of " +
                    std::to_string(size()));
  }
  const auto& failed = data_->answers->failed;
  question += data_->first;
  const auto found =
      std::ranges::lower_bound(failed, question, {}, &internal::AnswersData::Failure::question);
  return found != failed.end() && found->question == question ? found->status : status();
}

Answers Reply::operator[](QueryTicket ticket) const {
  if (ticket.index >= data_->tickets.size()) internal::Abort("the ticket is from another tick");
  return internal::Access::Make<Answers>(&data_->tickets[ticket.index]);
}

uint64_t Reply::sequence() const { return data_->sequence; }
uint64_t Reply::epoch() const { return data_->epoch; }
uint64_t Reply::version() const { return data_->version; }
std::optional<uint64_t> Reply::frame() const { return data_->frame; }
std::optional<double> Reply::time() const { return data_->time; }

std::span<const EntityId> Reply::unknown_removes() const { return data_->unknown_removes; }
std::span<const EntityId> Reply::unknown_patches() const { return data_->unknown_patches; }
std::span<const EntityId> Reply::unknown_moves() const { return data_->unknown_moves; }
std::span<const EntityId> Reply::unknown_placings() const { return data_->unknown_placings; }
std::span<const EntityId> Reply::unknown_obstacles() const { return data_->unknown_obstacles; }

Events Reply::events() const { return data_->events ? data_->events->View() : Events{}; }
Due Reply::due() const { return data_->events ? data_->events->due.View() : Due{}; }
bool Reply::ownership_begun() const { return data_->ownership_begun; }
bool Reply::writer_lost() const { return data_->writer_lost; }
bool Reply::recovered() const { return data_->recovered; }
bool Reply::restoring() const { return data_->restoring; }
std::span<const std::string> Reply::left_out() const { return data_->left_out; }

}  // namespace ambit
