#include "core/base/quoting.h"

#include <gtest/gtest.h>

namespace ambit::core {
namespace {

TEST(JsonQuotedTest, EscapesWhatCouldBreakALine) {
  EXPECT_EQ(JsonQuoted("é<\"\\\n\r\x7F\xC2\x85\u2028"), R"("é<\"\\\n\u000d\u007f\u0085\u2028")");
  EXPECT_EQ(JsonQuoted("a\xFF\xC2"), R"("a\u00ff\u00c2")");
}

}  // namespace
}  // namespace ambit::core
