#include "core/delivery/entity_values.h"

#include <algorithm>
#include <utility>
#include <vector>

namespace ambit::core {
namespace {

// Appends the `picked` rows of a column that is empty or has `rows`.
void AppendPicked(const auto& from, size_t rows, std::span<const uint32_t> picked, auto& to) {
  if (from.empty()) return;
  const size_t width = from.size() / rows;
  const size_t had = to.size();
  to.resize(had + picked.size() * width);
  auto* next = to.data() + had;
  for (const uint32_t row : picked) next = std::copy_n(from.data() + row * width, width, next);
}

}  // namespace

Fields FieldsOf(FieldBits bits) {
  Fields fields;
  ForEachField([bits](const Field& flag, bool& set) { set = (bits & BitOf(flag.number)) != 0; },
               fields);
  return fields;
}

Interest Interest::Of(bool positions, const Fields& fields) {
  Interest interest{.located = positions ? kPositionBit : 0};
  ForEachField(
      [&](const Field& flag, bool set) { interest.changed |= set ? BitOf(flag.number) : 0; },
      fields);
  return interest;
}

void EntityValues::Clear() {
  columns.Clear();
  news.clear();
  teleported_at.clear();
}

void EntityValues::Append(const EntityValues& from, std::span<const uint32_t> picked) {
  const auto append = [&](const auto& column, auto& to) {
    AppendPicked(column, from.size(), picked, to);
  };
  ForEachField([&](const Field& /*field*/, const auto& column, auto& to) { append(column, to); },
               from.columns, columns);
  append(from.news, news);
  append(from.teleported_at, teleported_at);
}

void EntityValues::Encode(const Interest& interest, uint64_t first_version, Events& events) const {
  std::vector<std::pair<EntityId, uint32_t>> by_id(size());
  for (uint32_t row = 0; row < size(); ++row) by_id[row] = {columns.ids[row], row};
  std::ranges::sort(by_id);

  // The list that `teleported_ids` picks from.
  const uint8_t with_position =
      interest.located != 0 ? uint8_t{Interest::kLocated} : interest.NewsOf(kPositionBit);
  std::vector<uint32_t> located;
  std::vector<uint32_t> changed;
  for (const auto& [id, row] : by_id) {
    if ((news[row] & Interest::kLocated) != 0) located.push_back(row);
    if ((news[row] & Interest::kChanged) != 0) changed.push_back(row);
    if ((news[row] & with_position) != 0 && teleported_at[row] >= first_version) {
      events.teleported_ids.push_back(id);
    }
  }
  AppendPicked(columns.ids, size(), located, events.located_ids);
  AppendPicked(columns.positions, size(), located, events.positions);
  ForEachField(
      [&](const Field& field, const auto& column, auto& to) {
        if (field.asked_by == 0 || (interest.changed & BitOf(field.asked_by)) != 0) {
          AppendPicked(column, size(), changed, to);
        }
      },
      columns, events.changed);
}

}  // namespace ambit::core
