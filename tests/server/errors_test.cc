#include "server/codec/errors.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

#include "ambit/v1/query.pb.h"

namespace ambit::server {
namespace {

TEST(ErrorsTest, ALongMessageKeepsItsEndsAndStaysUtf8) {
  for (const std::string padding : {"", "x", "xx"}) {
    std::string message = "field: " + padding;
    for (int i = 0; i < 5000; ++i) message += "€";
    const wire::Error ours = ErrorOf(absl::NotFoundError(message + padding + " cause"));
    v1::Error error;
    error.set_message(ours.message);
    EXPECT_LT(error.message().size(), 2000);
    EXPECT_THAT(error.message(), ::testing::StartsWith("field: "));
    EXPECT_THAT(error.message(), ::testing::EndsWith(" cause"));
    EXPECT_TRUE(v1::Error().ParseFromString(error.SerializeAsString()));
  }
}

}  // namespace
}  // namespace ambit::server
