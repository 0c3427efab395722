// Reads watches' events as the proto tells a client to.
#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "ambit/v1/watch.pb.h"

namespace ambit::test {

// Calls `visit(key, row)` for each row of some Events or of their Due.
template <typename Lists, typename Visit>
void ForEachRow(const Lists& events, Visit visit) {
  int row = 0;
  for (int watch = 0; watch < events.keys_size(); ++watch) {
    for (uint32_t i = 0; i < events.counts(watch); ++i) visit(events.keys(watch), row++);
  }
}

// Lines such as "7: ENTERED 1", "7: BAND 2 in 1" and "7: ended", by key.
inline std::vector<std::string> Lines(const v1::Events& events) {
  std::multimap<uint64_t, std::string> by_key;
  ForEachRow(events, [&](uint64_t key, int row) {
    std::string text = absl::StrCat(
        absl::StripPrefix(v1::Change_Name(events.changes(row)), "CHANGE_"), " ", events.ids(row));
    if (!events.bands().empty() && events.bands(row) > 0) {
      absl::StrAppend(&text, " in ", events.bands(row));
    }
    by_key.emplace(key, text);
  });
  for (const uint64_t key : events.ended()) by_key.emplace(key, "ended");
  std::vector<std::string> lines;
  lines.reserve(by_key.size());
  for (const auto& [key, text] : by_key) lines.push_back(absl::StrCat(key, ": ", text));
  return lines;
}

// The ids that are due, by key.
using DueLists = std::map<uint64_t, std::vector<uint64_t>>;

inline DueLists DueOf(const v1::Events& events) {
  DueLists lists;
  ForEachRow(events.due(),
             [&](uint64_t key, int row) { lists[key].push_back(events.due().ids(row)); });
  return lists;
}

// What a client knows from the events that it has had.
struct Mirror {
  // Fails the test if a member enters, or anything else happens to one that is not a member.
  void Apply(const v1::Events& events) {
    int contradictions = 0;
    ForEachRow(events, [&](uint64_t key, int row) {
      const v1::Change change = events.changes(row);
      const bool was_member = members[key].erase(events.ids(row)) > 0;
      contradictions += was_member == (change == v1::CHANGE_ENTERED);
      if (change < v1::CHANGE_LEFT_ENDED) members[key].insert(events.ids(row));
    });
    EXPECT_EQ(contradictions, 0);
    ASSERT_EQ(events.positions_size(), 2 * events.located_ids_size());
    for (int i = 0; i < events.located_ids_size(); ++i) {
      positions[events.located_ids(i)] = {events.positions(2 * i), events.positions(2 * i + 1)};
    }
  }

  std::map<uint64_t, std::set<uint64_t>> members;
  std::map<uint64_t, std::pair<double, double>> positions;
};

}  // namespace ambit::test
