#include "client/cpp/src/watch/member_fields.h"

#include <algorithm>
#include <memory>

#include "client/cpp/src/access.h"
#include "client/cpp/src/transport/update_stream.h"

namespace ambit::internal {

MemberFields::MemberFields(size_t dimensions, const SubscriptionOptions& options)
    : dimensions_(dimensions),
      chosen_(Access::Numbers(options.fields)),
      keeps_positions_(options.positions || FieldsNumbered(chosen_).positions) {}

bool MemberFields::Fits(const UpdateData& update) const {
  bool fits = update.positions.size() == update.moved.size() * dimensions_;
  if (update.changed == nullptr) return fits;
  const size_t rows = update.changed->ids.size();
  core::schema::AnswerColumns::ForEach(
      [&](const core::Field& field, const auto& column) {
        fits = fits && (column.size() == rows * field.Width(dimensions_) ||
                        (column.empty() && !IsSent(field)));
      },
      *update.changed);
  return fits;
}

void MemberFields::Apply(UpdateData& update, std::span<const EntityId> brought) {
  if (!keeps_any()) return;
  const Events events = update.events.View();
  // Enters come first, so that an entity that passes from one watch to another keeps its row.
  for (const EntityId id : brought) ++members_[id].watches;
  for (size_t row = 0; row < events.ids.size(); ++row) {
    if (events.changes[row] == Change::kEntered) ++members_[events.ids[row]].watches;
  }
  for (size_t row = 0; row < events.ids.size(); ++row) {
    if (!IsLeave(events.changes[row])) continue;
    const auto member = members_.find(events.ids[row]);
    if (member == members_.end() || --member->second.watches > 0) continue;
    if (member->second.row != kNoRow) free_rows_.push_back(member->second.row);
    members_.erase(member);
  }
  if (keeps_positions_) {
    AssignRows(update.moved);
    CopyRows(core::schema::AnswerColumns::kPositions, update.positions, columns_.positions);
  }
  if (update.changed != nullptr) {
    AssignRows(update.changed->ids);
    core::schema::AnswerColumns::ForEach(
        [this](const core::Field& field, const auto& values, auto& column) {
          if (IsSent(field)) CopyRows(field, values, column);
        },
        *update.changed, columns_);
  }
  if (IsChosen(core::schema::AnswerColumns::kPositions)) AddMovesToChanged(update);
}

void MemberFields::AddMovesToChanged(UpdateData& update) const {
  std::vector<EntityId> ids = update.moved;
  if (update.changed != nullptr) {
    ids.insert(ids.end(), update.changed->ids.begin(), update.changed->ids.end());
    std::ranges::sort(ids);
    ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
  }
  if (!ids.empty()) update.changed = std::make_unique<AnswerColumns>(Gather(ids));
}

std::span<const double> MemberFields::PositionOf(EntityId id) const {
  const uint32_t row = FindRow(id);
  if (row == kNoRow) return {};
  return Slice<double>(columns_.positions, row, 1, dimensions_);
}

Answer MemberFields::FieldsOf(EntityId id) const {
  const uint32_t row = FindRow(id);
  if (row == kNoRow || chosen_ == 0) return {};
  return {RowsOf(chosen_columns_, row, 1, dimensions_), Status(), 1};
}

AnswerColumns MemberFields::Gather(std::span<const EntityId> ids) const {
  AnswerColumns gathered;
  if (chosen_ == 0) return gathered;
  std::vector<uint32_t> rows(ids.size());
  std::ranges::transform(ids, rows.begin(), [this](EntityId id) { return FindRow(id); });
  std::erase(rows, kNoRow);
  core::ForEachField(
      [&](const core::Field& field, const auto& column, auto& to) {
        if (!IsChosen(field) && &field != &core::schema::AnswerColumns::kIds) return;
        const size_t width = field.Width(dimensions_);
        to.resize(rows.size() * width);
        auto next = to.begin();
        for (const size_t row : rows) {
          for (size_t i = 0; i < width; ++i) *next++ = column[row * width + i];
        }
      },
      columns_, gathered);
  return gathered;
}

uint32_t MemberFields::FindRow(EntityId id) const {
  const auto member = members_.find(id);
  return member == members_.end() ? kNoRow : member->second.row;
}

void MemberFields::AssignRows(std::span<const EntityId> ids) {
  rows_.clear();
  for (const EntityId id : ids) {
    const auto member = members_.find(id);
    if (member != members_.end() && member->second.row == kNoRow) {
      if (free_rows_.empty()) AddFreeRows();
      member->second.row = free_rows_.back();
      free_rows_.pop_back();
      columns_.ids[member->second.row] = id;
    }
    rows_.push_back(member == members_.end() ? kNoRow : member->second.row);
  }
}

void MemberFields::AddFreeRows() {
  constexpr size_t kAtOnce = 64;
  using Schema = core::schema::AnswerColumns;
  const size_t rows = columns_.ids.size() + kAtOnce;
  Schema::ForEach(
      [&](const core::Field& field, auto& column) {
        if (IsChosen(field) || &field == &Schema::kIds ||
            (keeps_positions_ && &field == &Schema::kPositions)) {
          column.resize(rows * field.Width(dimensions_));
        }
      },
      columns_);
  ShowColumns(columns_, rows, dimensions_, chosen_columns_);
  if (!IsChosen(Schema::kPositions)) chosen_columns_.positions = {};
  for (size_t i = 1; i <= kAtOnce; ++i) free_rows_.push_back(rows - i);
}

template <typename T>
void MemberFields::CopyRows(const core::Field& field, const std::vector<T>& values,
                            std::vector<T>& column) {
  const size_t width = field.Width(dimensions_);
  for (size_t i = 0; i < rows_.size(); ++i) {
    if (rows_[i] != kNoRow) std::copy_n(&values[i * width], width, &column[rows_[i] * width]);
  }
}

}  // namespace ambit::internal
