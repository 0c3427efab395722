// Drives a session with requests written as text.
#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "server/session/session.h"
#include "tests/server/messages.h"
#include "tests/server/protobuf_adapter.h"

namespace ambit::server {

inline const std::string kEverything = R"(queries { region { all_of {} } order: ORDER_ID
    fields { positions: true radii: true tags: true } })";

inline v1::TickRequest Part(const std::string& text) { return test::TickOn("w", text); }

inline v1::TickRequest Row(int count, double y) { return test::RowIn("w", count, y); }

using test::Join;

// A session on the two-dimensional world "w".
class Stream {
 public:
  explicit Stream(Engine& engine, std::function<bool()> cancelled = nullptr)
      : engine_(engine), session_(engine, std::move(cancelled)) {
    EXPECT_TRUE(engine.worlds.Create("w", {.dimensions = 2}).ok());
  }

  Session& session() { return session_; }

  std::vector<v1::TickReply> Send(const v1::TickRequest& part) {
    std::vector<v1::TickReply> replies;
    EXPECT_TRUE(test::Receive(engine_, session_, part, [&](const v1::TickReply& reply) {
      replies.push_back(reply);
      return true;
    }));
    for (const v1::TickReply& reply : replies) EXPECT_EQ(reply.more(), &reply != &replies.back());
    return replies;
  }

  v1::TickReply Run(const std::string& text) { return Join(Send(Part(text))); }
  v1::Answers Everything() { return Run(kEverything).answers().at(0); }

 private:
  Engine& engine_;
  Session session_;
};

}  // namespace ambit::server
