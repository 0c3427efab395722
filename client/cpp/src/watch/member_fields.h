#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "ambit/reply.h"
#include "ambit/subscription.h"
#include "client/cpp/src/answer_columns.h"

namespace ambit::internal {

struct UpdateData;

// The position and the chosen fields of each entity, for as long as it is a member of some watch.
class MemberFields {
 public:
  MemberFields(size_t dimensions, const SubscriptionOptions& options);

  bool keeps_positions() const { return keeps_positions_; }
  bool keeps_any() const { return keeps_positions_ || chosen_ != 0; }
  // The fields to ask the server for. Positions come as moves, so that each is sent once.
  core::Fields FieldsToSend() const { return FieldsNumbered(chosen_ & ~kPositionBit); }

  // Whether an update has a whole row for each entity that it lists as moved or changed.
  bool Fits(const UpdateData& update) const;
  // Requires Fits(). Each of `brought` has joined a watch without an event. If positions are a
  // chosen field, it also adds them, and those who moved, to `update.changed`.
  void Apply(UpdateData& update, std::span<const EntityId> brought);

  // Each is empty unless the entity is a member.
  std::span<const double> PositionOf(EntityId id) const;
  Answer FieldsOf(EntityId id) const;
  // The chosen fields of those of `ids` that are members, in their order.
  AnswerColumns Gather(std::span<const EntityId> ids) const;

 private:
  static constexpr uint32_t kNoRow = UINT32_MAX;
  static constexpr uint64_t kPositionBit = uint64_t{1} << core::schema::Fields::kPositions.number;

  struct Member {
    uint32_t watches = 0;
    uint32_t row = kNoRow;  // It gets one with its first values.
  };

  bool IsChosen(const core::Field& column) const { return (chosen_ >> column.asked_by & 1) != 0; }
  bool IsSent(const core::Field& column) const {
    return ((chosen_ & ~kPositionBit) >> column.asked_by & 1) != 0;
  }
  void AddMovesToChanged(UpdateData& update) const;
  uint32_t FindRow(EntityId id) const;
  // Replaces `rows_` with the row of each entity, which is kNoRow only if it is not a member.
  void AssignRows(std::span<const EntityId> ids);
  void AddFreeRows();
  // Copies `values` to the rows in `rows_`.
  template <typename T>
  void CopyRows(const core::Field& field, const std::vector<T>& values, std::vector<T>& column);

  const size_t dimensions_;
  const uint64_t chosen_;  // A bit for each member of the protocol's Fields, by its number.
  const bool keeps_positions_;
  absl::flat_hash_map<EntityId, Member> members_;
  AnswerColumns columns_;
  AnswerSpans chosen_columns_;  // Of `columns_`.
  std::vector<uint32_t> free_rows_;
  std::vector<uint32_t> rows_;
};

}  // namespace ambit::internal
