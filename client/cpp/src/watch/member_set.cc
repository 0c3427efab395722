#include "client/cpp/src/watch/member_set.h"

#include <algorithm>

namespace ambit::internal {
namespace {

// Writes the members that `rows` leave to `out`, which has room, and returns how many there are.
template <bool kBanded>
size_t Merge(const MemberSet& members, const EventRows& rows, MemberSet& out) {
  const std::span<const EntityId> old_ids = members.ids;
  const uint8_t* old_bands = members.bands.data();
  EntityId* ids = out.ids.data();
  uint8_t* bands = out.bands.data();
  size_t from = 0;
  size_t to = 0;
  for (size_t row = 0; row < rows.ids.size(); ++row) {
    const EntityId id = rows.ids[row];
    for (; from < old_ids.size() && old_ids[from] < id; ++from, ++to) {
      ids[to] = old_ids[from];
      if constexpr (kBanded) bands[to] = old_bands[from];
    }
    // Enters and leaves come in no pattern, so neither is a branch.
    if (from < old_ids.size()) from += static_cast<size_t>(old_ids[from] == id);
    ids[to] = id;
    if constexpr (kBanded) bands[to] = rows.bands[row];
    to += static_cast<size_t>(!IsLeave(rows.changes[row]));
  }
  std::copy(old_ids.begin() + from, old_ids.end(), ids + to);
  if constexpr (kBanded) std::copy(old_bands + from, old_bands + old_ids.size(), bands + to);
  return to + old_ids.size() - from;
}

bool IsWasteful(size_t capacity, size_t size) { return capacity > 4 * size + 256; }

// std::lower_bound() would mispredict half of its steps.
size_t CountBelow(std::span<const EntityId> ids, EntityId id) {
  if (ids.empty()) return 0;
  size_t first = 0;
  for (size_t size = ids.size(); size > 1; size -= size / 2) {
    first = ids[first + size / 2] < id ? first + size / 2 : first;
  }
  return first + static_cast<size_t>(ids[first] < id);
}

template <typename T>
void Assign(const T* values, size_t size, std::vector<T>& column) {
  // Room to spare, since assign() would allocate again for each member gained.
  if (size > column.capacity() || IsWasteful(column.capacity(), size)) {
    column = std::vector<T>();
    column.reserve(size + size / 4 + 8);
  }
  column.assign(values, values + size);
}

}  // namespace

bool MemberSet::SameAs(const MemberSet& other) const {
  if (ids != other.ids) return false;
  for (size_t i = 0; i < ids.size(); ++i) {
    if (band(i) != other.band(i)) return false;
  }
  return true;
}

void MemberSet::Apply(const EventRows& rows, MemberSet& scratch) {
  if (const size_t most = ids.size() + rows.ids.size(); scratch.ids.size() < most) {
    scratch.ids.resize(most);
    scratch.bands.resize(most);
  }
  if (bands.empty() && std::ranges::all_of(rows.bands, [](uint8_t value) { return value == 0; })) {
    Assign(scratch.ids.data(), Merge<false>(*this, rows, scratch), ids);
    return;
  }
  bands.resize(ids.size());
  const size_t size = Merge<true>(*this, rows, scratch);
  Assign(scratch.ids.data(), size, ids);
  Assign(scratch.bands.data(), size, bands);
}

void MemberSet::Apply(EntityId id, Change change, uint8_t band) {
  const size_t at = CountBelow(ids, id);
  const bool is_member = at < ids.size() && ids[at] == id;
  const bool banded = band != 0 || !bands.empty();
  if (banded) bands.resize(ids.size());
  if (!IsLeave(change)) {
    if (!is_member) ids.insert(ids.begin() + at, id);
    if (!is_member && banded) bands.insert(bands.begin() + at, band);
    if (banded) bands[at] = band;
  } else if (is_member) {
    ids.erase(ids.begin() + at);
    if (banded) bands.erase(bands.begin() + at);
    if (IsWasteful(ids.capacity(), ids.size())) *this = MemberSet(*this);
  }
}

}  // namespace ambit::internal
