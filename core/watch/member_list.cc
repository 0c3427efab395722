#include "core/watch/member_list.h"

namespace ambit::core {
namespace {

constexpr size_t kLongestToScan = 256;

}  // namespace

uint32_t MemberList::Find(Row row) {
  if (size() <= kLongestToScan) {
    // Without a branch, so that it is vectorised. A row is listed once at most.
    uint32_t after = 0;
    const auto count = static_cast<uint32_t>(size());
    for (uint32_t i = 0; i < count; ++i) after += rows_[i] == row ? i + 1 : 0;
    return after == 0 ? kNone : after - 1;
  }
  auto& places = MakeExtras().places;
  if (places.empty()) {
    places.reserve(size());
    for (uint32_t i = 0; i < size(); ++i) places.emplace(rows_[i], i);
  }
  const auto found = places.find(row);
  return found == places.end() ? kNone : found->second;
}

void MemberList::Clear() {
  rows_.clear();
  if (!extras_) return;
  extras_->notes.clear();
  extras_->scores.clear();
  Unindex();
}

void MemberList::Append(std::span<const Row> rows, std::span<const Note> notes) {
  if (notes.empty() && extras_ && (noted() || !extras_->places.empty())) {
    for (const Row row : rows) Add(row);
    return;
  }
  if (!notes.empty()) {
    MakeExtras();
    for (size_t i = 0; i < rows.size() && !extras_->places.empty(); ++i) {
      extras_->places.emplace(rows[i], size() + i);
    }
    if (!noted()) extras_->notes.assign(size(), Note());
    extras_->notes.Append(notes);
  }
  rows_.Append(rows);
}

void MemberList::AddExtras(Row row) {
  if (!extras_->places.empty()) extras_->places.emplace(row, size());
  if (noted()) extras_->notes.push_back({});
}

void MemberList::EraseExtras(size_t i) {
  if (!extras_->places.empty()) {
    extras_->places[rows_.back()] = i;
    extras_->places.erase(rows_[i]);
  }
  const auto erase = [i](auto& column) {
    if (column.empty()) return;
    column[i] = column.back();
    column.pop_back();
  };
  erase(extras_->notes);
  erase(extras_->scores);
}

void MemberList::Shrink() {
  rows_ = Buffer<Row>(rows_);
  if (!extras_) return;
  extras_->notes = Buffer<Note>(extras_->notes);
  extras_->scores = Buffer<double>(extras_->scores);
  extras_->slot_hints = Buffer<Slot>();
  Unindex();
}

}  // namespace ambit::core
