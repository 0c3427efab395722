#include "server/codec/errors.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

namespace ambit::server {
namespace {

TEST(ErrorsTest, ALongMessageKeepsItsEndsAndStaysUtf8) {
  for (const std::string padding : {"", "x", "xx"}) {
    std::string message = "field: " + padding;
    for (int i = 0; i < 5000; ++i) message += "€";
    v1::Error error;
    EncodeError(absl::NotFoundError(message + padding + " cause"), error);
    EXPECT_LT(error.message().size(), 2000);
    EXPECT_THAT(error.message(), ::testing::StartsWith("field: "));
    EXPECT_THAT(error.message(), ::testing::EndsWith(" cause"));
    EXPECT_TRUE(v1::Error().ParseFromString(error.SerializeAsString()));
  }
}

}  // namespace
}  // namespace ambit::server
