#include "client/cpp/src/watch/event_columns.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "client/cpp/src/columns.h"
#include "client/cpp/src/transport/wire_status.h"

namespace ambit::internal {
namespace {

// Returns whether every value fitted.
template <typename From, typename To>
bool AppendBytes(const std::vector<From>& piece, From highest, std::vector<To>& column) {
  const size_t size = piece.size();
  column.resize(column.size() + size);
  const From* from = piece.data();
  To* to = column.data() + column.size() - size;
  From seen = {};
  for (size_t i = 0; i < size; ++i) {
    seen = std::max(seen, from[i]);
    to[i] = static_cast<To>(from[i]);
  }
  return seen <= highest;
}

// Takes a piece's keys, counts and ids, and joins the listings of a watch that come in a row.
// Returns whether each key had a count.
bool JoinListings(auto& piece, auto& whole) {
  if (piece.keys.size() != piece.counts.size()) return false;
  if (whole.keys.empty()) {
    whole.keys.reserve(piece.keys.size());
    whole.counts.reserve(piece.keys.size());
  }
  for (size_t i = 0; i < piece.keys.size(); ++i) {
    if (!whole.keys.empty() && whole.keys.back() == piece.keys[i]) {
      whole.counts.back() += piece.counts[i];
    } else {
      whole.keys.push_back(piece.keys[i]);
      whole.counts.push_back(piece.counts[i]);
    }
  }
  Join(piece.ids, whole.ids);
  return true;
}

bool CountsAddUp(const auto& listings) {
  return std::accumulate(listings.counts.begin(), listings.counts.end(), size_t{0}) ==
         listings.ids.size();
}

}  // namespace

void EventColumns::AddRow(WatchKey key, EntityId id, Change change, uint8_t band) {
  if (keys.empty() || keys.back() != key || counts.back() == 0 || ids.back() >= id) {
    keys.push_back(key);
    counts.push_back(0);
  }
  ++counts.back();
  ids.push_back(id);
  changes.push_back(change);
  bands.push_back(band);
}

void EventColumns::Append(EventColumns later) {
  due.View().ForEach(
      [this](WatchKey key, EntityId id) { earlier_due.push_back({{key, id}, ids.size()}); });
  for (const auto& [member, rows_before] : later.earlier_due) {
    earlier_due.push_back({member, ids.size() + rows_before});
  }
  due = std::move(later.due);
  internal::Append(later.keys, keys);
  internal::Append(later.counts, counts);
  internal::Append(later.ids, ids);
  internal::Append(later.changes, changes);
  internal::Append(later.bands, bands);
  internal::Append(later.ended, ended);
}

bool EventColumns::AddPiece(wire::Events& piece) {
  if (!piece.bands.empty() && piece.bands.size() != piece.ids.size()) return false;
  if (!JoinListings(piece, *this) || (piece.due && !JoinListings(*piece.due, due))) return false;
  Join(piece.ended, ended);
  if (Status limit = ToStatus(piece.overrun); !limit.ok()) overrun = std::move(limit);
  for (const wire::WatchFailure& failure : piece.failures) {
    const Status status = ToStatus(failure.error);
    for (const WatchKey key : failure.keys) failures.emplace_back(key, status);
  }
  const bool fits = AppendBytes(piece.changes, core::Change::kLeftUnmatched, changes) &&
                    AppendBytes(piece.bands, uint32_t{UINT8_MAX}, bands);
  bands.resize(ids.size());
  return fits;
}

bool EventColumns::WellFormed() const {
  return CountsAddUp(*this) && CountsAddUp(due) && changes.size() == ids.size();
}

void EventColumns::NetDue() {
  if (earlier_due.empty()) return;
  using Member = std::pair<WatchKey, EntityId>;
  absl::flat_hash_map<Member, size_t> last_leaves;
  size_t row = 0;
  View().ForEach([&](WatchKey key, EntityId id, Change change, uint8_t /*band*/) {
    if (IsLeave(change)) last_leaves[{key, id}] = row;
    ++row;
  });
  std::vector<Member> members;
  due.View().ForEach([&members](WatchKey key, EntityId id) { members.emplace_back(key, id); });
  for (const auto& [member, rows_before] : std::exchange(earlier_due, {})) {
    const auto leave = last_leaves.find(member);
    if (leave == last_leaves.end() || leave->second < rows_before) members.push_back(member);
  }
  std::ranges::sort(members);
  members.erase(std::unique(members.begin(), members.end()), members.end());
  due = {};
  for (const auto& [key, id] : members) {
    if (due.keys.empty() || due.keys.back() != key) {
      due.keys.push_back(key);
      due.counts.push_back(0);
    }
    ++due.counts.back();
    due.ids.push_back(id);
  }
}

void EventColumns::Net() {
  NetDue();
  struct Row {
    std::pair<WatchKey, EntityId> member;
    Change change;
    uint8_t band;
  };
  std::vector<Row> rows;
  rows.reserve(ids.size());
  View().ForEach([&rows](WatchKey key, EntityId id, Change change, uint8_t band) {
    rows.push_back({{key, id}, change, band});
  });
  std::ranges::stable_sort(rows, {}, &Row::member);

  *this = {.ended = std::move(ended), .due = std::move(due)};
  for (auto next = rows.begin(); next != rows.end();) {
    const Row& first = *next;
    bool replaced = false;
    for (; next != rows.end() && next->member == first.member; ++next) {
      replaced |= next->change == Change::kReplaced || next->change == Change::kLeftRemoved;
    }
    const Row& last = next[-1];
    const bool is_new = first.change == Change::kEntered;
    if (is_new && IsLeave(last.change)) continue;
    const Change change = IsLeave(last.change) ? last.change
                          : is_new             ? Change::kEntered
                          : replaced           ? Change::kReplaced
                                               : Change::kBand;
    AddRow(last.member.first, last.member.second, change, last.band);
  }
}

}  // namespace ambit::internal
