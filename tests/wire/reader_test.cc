#include "proto/wire/reader.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/escaping.h"
#include "proto/wire/messages.h"
#include "tests/wire/agreement.h"
#include "tests/wire/random_encoding.h"

namespace ambit::test {
namespace {

using ::testing::ElementsAre;
using Cases = std::vector<std::pair<const char*, std::string>>;

// The numbers of fields of a TickRequest.
constexpr uint32_t kWorld = 2, kSequence = 5, kRemoves = 8, kUpserts = 9, kMoves = 11,
                   kQueries = 12;

std::string Number(uint32_t field, uint64_t value) { return Tag(field, kVarint) + Varint(value); }
std::string Fixed(char low, size_t bytes = 8) { return low + std::string(bytes - 1, '\0'); }
std::string Group(uint32_t field, const std::string& contents) {
  return Tag(field, kGroup) + contents + Tag(field, kGroupEnd);
}
std::string InRegion(const std::string& parts) { return Nested(kQueries, Nested(1, parts)); }

// A tick whose innermost message is this deep.
std::string Negations(int depth) {
  std::string region;
  for (int level = 2; level < depth; ++level) region = Nested(3, region);
  return InRegion(region);
}

void ExpectOfTicks(bool accepted, const Cases& cases) {
  for (const auto& [name, bytes] : cases) {
    for (uint32_t seed = 0; seed < 4; ++seed) {
      const Verdict verdict = MessageTypes().front().compare(bytes, seed);
      EXPECT_EQ(verdict.disagreement, "") << name;
      EXPECT_EQ(verdict.accepted, accepted) << name;
    }
  }
}

TEST(ReaderTest, AgreesWithProtobufOnUnusualEncodings) {
  const std::string unpacked = Tag(kRemoves, kFixed64) + Fixed(1);
  const std::string sphere = Nested(5, Nested(2, Fixed(3)));
  ExpectOfTicks(
      true, {{"unpacked", unpacked + unpacked + Nested(kUpserts, Number(6, 300) + Number(6, 0))},
             {"packed and not", Nested(kRemoves, Fixed(2)) + unpacked + Nested(kRemoves, "")},
             {"repeated", Number(kSequence, 1) + Nested(kWorld, "long") + Number(kSequence, 0) +
                              Nested(kWorld, "w")},
             {"merged", Nested(kMoves, Nested(1, Fixed(1))) + Nested(kMoves, Nested(1, Fixed(2)))},
             {"merged in a oneof", InRegion(sphere + sphere)},
             {"merged in a negation", InRegion(Nested(3, sphere) + Nested(3, sphere))},
             {"a oneof replaced", InRegion(sphere + Nested(4, "all") + Nested(6, ""))},
             {"a oneof replaced and put back", InRegion(sphere + Nested(1, "") + sphere)},
             {"a moment replaced", Nested(kQueries, Nested(12, Number(1, 7) + Number(2, 0)))},
             {"unknown", Number(99, 1) + Nested(1000, "\xFF") + Tag(98, kFixed32) + Fixed(1, 4)},
             {"of the wrong type", Number(kWorld, 1) + Nested(kSequence, "x") + Number(kMoves, 1)},
             {"of the wrong type in a oneof", InRegion(sphere + Number(6, 1))},
             {"groups", Group(99, Number(kSequence, 1) + Group(99, "")) + Group(kMoves, "")},
             {"padded", Varint(kWorld << 3 | kLength, 4) + Varint(1, 4) + "w"},
             {"too wide for 32 bits",
              Nested(kQueries, Number(2, ~uint64_t{0}) + Number(8, 1ULL << 32))}});
}

TEST(ReaderTest, AgreesWithProtobufOnWhatIsMalformed) {
  ExpectOfTicks(false, {{"field 0", Number(0, 1)},
                        {"wire type 6", Tag(kSequence, 6)},
                        {"a varint of 11 bytes", Tag(kSequence, kVarint) + Varint(1, 10)},
                        {"a length of 6 bytes", Tag(kWorld, kLength) + Varint(0, 5)},
                        {"a length past its message", Nested(kMoves, "\x0A\x08") + Fixed(1)},
                        {"part of a packed value", Nested(kRemoves, Fixed(1, 9))},
                        {"part of a packed varint", Nested(kUpserts, Nested(6, "\x80") + "\x01")},
                        {"not UTF-8", Nested(kWorld, "\xED\xA0\x80")},
                        {"a group left open", Tag(99, kGroup)},
                        {"a group ended by another", Tag(99, kGroup) + Tag(98, kGroupEnd)},
                        {"an end with no group", Tag(99, kGroupEnd)},
                        {"too deep", Negations(wire::kMaxMessageDepth + 1)}});
}

TEST(ReaderTest, AgreesWithProtobufOnRandomMessagesWholeAndDamaged) {
  constexpr int kRounds = 1500;
  std::mt19937 random(1);
  for (const MessageType& type : MessageTypes()) {
    int accepted = 0;
    for (int round = 0; round < kRounds; ++round) {
      std::string whole = RandomEncoding(*type.descriptor, random);
      std::string damaged = whole + '\0';
      damaged[random() % damaged.size()] = static_cast<char>(random());
      damaged.resize(round % 4 == 0 ? random() % damaged.size() : whole.size());
      std::string arbitrary(random() % 8, '\0');
      for (char& byte : arbitrary) byte = static_cast<char>(random() >> random() % 32);
      for (const std::string& bytes : {whole, damaged, arbitrary}) {
        const Verdict verdict = type.compare(bytes, random());
        ASSERT_EQ(verdict.disagreement, "")
            << type.descriptor->name() << " " << absl::BytesToHexString(bytes);
        accepted += verdict.accepted;
      }
    }
    EXPECT_GT(accepted, kRounds) << type.descriptor->name();
  }
}

class LimitedReaderTest : public ::testing::Test {
 protected:
  wire::Reader Read(std::string bytes, wire::ReadLimits limits) {
    bytes_ = std::move(bytes);
    chunk_ = bytes_;
    wire::Reader reader({&chunk_, 1}, std::move(limits));
    EXPECT_TRUE(reader.Read(tick_));
    return reader;
  }

  std::string bytes_;
  std::string_view chunk_;
  wire::TickRequest tick_;
};

TEST_F(LimitedReaderTest, ARefusedMessageStopsGrowingAndKeepsItsHeading) {
  std::string queries;
  for (int i = 0; i < 10'000; ++i) queries += Nested(kQueries, "");
  const wire::Reader reader = Read(queries + Number(kSequence, 7) + Nested(kWorld, "w"),
                                   {.admit = [](size_t bytes) { return bytes < 100'000; }});
  EXPECT_TRUE(reader.refused());
  EXPECT_LT(tick_.queries.size() * sizeof(core::Query), 100'000);
  EXPECT_EQ(tick_.sequence, 7);
  EXPECT_EQ(tick_.world, "w");
}

TEST_F(LimitedReaderTest, NamesTheListThatHasTooManyMessages) {
  const std::string two = Nested(kQueries, "") + Nested(kQueries, "");
  EXPECT_FALSE(Read(two, {.messages = 2}).refused());
  EXPECT_EQ(Read(two, {.messages = 3}).crowded(), &wire::schema::TickRequest::kQueries);
}

TEST_F(LimitedReaderTest, ReadsAsDeepAsItSays) { Read(Negations(wire::kMaxMessageDepth), {}); }

TEST_F(LimitedReaderTest, WidensIdsAsItReadsThem) {
  const std::string narrow =
      Nested(4, Fixed(2, 4) + "\xFF\xFF\xFF\xFF") + Tag(4, kFixed32) + Fixed(3, 4);
  EXPECT_EQ(Read(Nested(kMoves, Nested(1, Fixed(1)) + narrow), {.widen_ids = true}).widened(), 3);
  EXPECT_THAT(tick_.moves.ids.Own(), ElementsAre(1, 2, UINT32_MAX, 3));
  EXPECT_TRUE(tick_.moves.ids_u32.empty());
}

}  // namespace
}  // namespace ambit::test
