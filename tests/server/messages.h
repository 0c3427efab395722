// Requests from text, and replies joined as the proto tells a client to.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "ambit/v1/tick.pb.h"
#include "google/protobuf/text_format.h"

namespace ambit::test {

template <typename Message>
Message FromText(const std::string& text) {
  Message message;
  EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(text, &message)) << text;
  return message;
}

// On `world`, unless the text names another.
inline v1::TickRequest TickOn(const std::string& world, const std::string& text) {
  auto tick = FromText<v1::TickRequest>(text);
  if (tick.world().empty()) tick.set_world(world);
  return tick;
}

// Entities 0 to count - 1, each at (id, y) with its id for tags.
inline v1::TickRequest RowIn(const std::string& world, int count, double y) {
  v1::TickRequest tick = TickOn(world, "");
  v1::Upserts& upserts = *tick.mutable_upserts();
  for (int id = 0; id < count; ++id) {
    upserts.add_ids(id);
    upserts.add_positions(id);
    upserts.add_positions(y);
    upserts.add_tags(id);
  }
  return tick;
}

// The text of a watch on the entities within `radius` of the origin.
inline std::string WatchText(int key, double radius) {
  return absl::StrCat(" watches { keys: ", key,
                      " region { sphere { center: [0, 0] radius: ", radius, " } } } ");
}

// Also checks that the piece is whole rows, which it must be for its bands to be padded.
inline void AppendEvents(v1::Events piece, v1::Events& whole) {
  EXPECT_EQ(piece.keys_size(), piece.counts_size());
  EXPECT_EQ(std::reduce(piece.counts().begin(), piece.counts().end()), piece.ids_size());
  EXPECT_EQ(piece.changes_size(), piece.ids_size());
  const v1::Due& due = piece.due();
  EXPECT_EQ(due.keys_size(), due.counts_size());
  EXPECT_EQ(std::reduce(due.counts().begin(), due.counts().end()), due.ids_size());
  if (!piece.bands().empty()) {
    EXPECT_EQ(piece.bands_size(), piece.ids_size());
    EXPECT_GT(std::ranges::max(piece.bands()), 0);
  }
  if (!piece.bands().empty() || !whole.bands().empty()) {
    piece.mutable_bands()->Resize(piece.ids_size(), 0);
    whole.mutable_bands()->Resize(whole.ids_size(), 0);
  }
  whole.MergeFrom(piece);
}

// Appends one part of a TickReply or an Update to those before it.
template <typename Message>
void AppendPart(Message part, Message& whole) {
  if constexpr (requires { part.answers(); }) {
    for (const v1::Answers& piece : part.answers()) {
      if (std::cmp_equal(piece.query(), whole.answers_size())) whole.add_answers();
      ASSERT_EQ(piece.query() + 1, whole.answers_size()) << "the answers are out of order";
      whole.mutable_answers()->rbegin()->MergeFrom(piece);
    }
    part.clear_answers();
  }
  if (part.has_events()) AppendEvents(part.events(), *whole.mutable_events());
  part.clear_events();
  part.clear_more();
  whole.MergeFrom(part);
}

template <typename Message>
Message Join(const std::vector<Message>& parts) {
  Message whole;
  for (const Message& part : parts) AppendPart(part, whole);
  return whole;
}

}  // namespace ambit::test
