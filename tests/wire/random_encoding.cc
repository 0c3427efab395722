#include "tests/wire/random_encoding.h"

#include <array>

namespace ambit::test {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;

WireType WireTypeOf(const FieldDescriptor& field) {
  switch (field.type()) {
    case FieldDescriptor::TYPE_DOUBLE:
    case FieldDescriptor::TYPE_FIXED64:
      return kFixed64;
    case FieldDescriptor::TYPE_FLOAT:
    case FieldDescriptor::TYPE_FIXED32:
      return kFixed32;
    case FieldDescriptor::TYPE_STRING:
    case FieldDescriptor::TYPE_MESSAGE:
      return kLength;
    default:
      return kVarint;
  }
}

class Encoder {
 public:
  explicit Encoder(std::mt19937& random) : random_(random) {}

  std::string Fields(const Descriptor& type, int depth) {
    std::string bytes;
    const FieldDescriptor* field = nullptr;
    for (int count = Below(depth < 3 ? 8 : depth < 7 ? 3 : 1); count > 0; --count) {
      if (type.field_count() == 0 || OneIn(12)) {
        bytes += Stray(0);
        continue;
      }
      if (field == nullptr || !OneIn(4)) field = type.field(Below(type.field_count()));
      bytes += Field(*field, depth);
    }
    return bytes;
  }

 private:
  int Below(int count) { return static_cast<int>(random_() % count); }
  bool OneIn(int count) { return Below(count) == 0; }

  std::string Padded(uint64_t value) { return Varint(value, OneIn(20) ? Below(4) : 0); }
  std::string WithLength(const std::string& contents) { return Padded(contents.size()) + contents; }

  std::string Field(const FieldDescriptor& field, int depth) {
    const auto tag = [&](int type) { return Padded(field.number() << 3 | type); };
    if (field.message_type() != nullptr) {
      return tag(kLength) + WithLength(Fields(*field.message_type(), depth + 1));
    }
    const WireType type = WireTypeOf(field);
    if (!field.is_packable() || OneIn(3)) return tag(type) + Value(type);
    std::string values;
    for (int count = Below(OneIn(100) ? 2500 : 5); count > 0; --count) values += Value(type, false);
    return tag(kLength) + WithLength(values);
  }

  // Its number may be unknown, or that of a field of another type.
  std::string Stray(int depth) {
    const uint32_t number = 1 + Below(OneIn(3) ? 30 : (1 << 29) - 1);
    const WireType type = std::array{kVarint, kFixed64, kLength, kFixed32, kGroup}[Below(5)];
    if (type != kGroup) return Tag(number, type) + Value(type);
    std::string group = Tag(number, kGroup);
    for (int count = depth < 3 ? Below(3) : 0; count > 0; --count) group += Stray(depth + 1);
    return group + Tag(number, kGroupEnd);
  }

  std::string Value(WireType type, bool may_pad = true) {
    if (type == kLength) return WithLength(Text());
    const uint64_t any = uint64_t{random_()} << 32 | random_();
    const uint64_t bits = std::array<uint64_t, 6>{
        0, 1, any % 5, any >> Below(64), uint64_t{1} << Below(64), ~uint64_t{0}}[Below(6)];
    if (type == kVarint) return may_pad ? Padded(bits) : Varint(bits);
    return {reinterpret_cast<const char*>(&bits), type == kFixed64 ? 8U : 4U};
  }

  std::string Text() {
    constexpr std::array kGood = {"a", "all", "é", "€", "\xEF\xBF\xBF", "\xF4\x8F\xBF\xBF"};
    constexpr std::array kBad = {"\x80", "\xC0\x80", "\xE2\x82", "\xED\xA0\x80",
                                 "\xF4\x90\x80\x80"};
    std::string text;
    for (int count = Below(4); count > 0; --count) {
      text += OneIn(100) ? kBad[Below(kBad.size())] : kGood[Below(kGood.size())];
    }
    return text;
  }

  std::mt19937& random_;
};

}  // namespace

std::string Varint(uint64_t value, int padding) {
  std::string bytes;
  for (; value >= 0x80 || padding-- > 0; value >>= 7) bytes += static_cast<char>(value | 0x80);
  return bytes + static_cast<char>(value);
}

std::string Tag(uint32_t number, int type) { return Varint(number << 3 | type); }

std::string Nested(uint32_t number, const std::string& contents) {
  return Tag(number, kLength) + Varint(contents.size()) + contents;
}

std::string RandomEncoding(const Descriptor& type, std::mt19937& random) {
  return Encoder(random).Fields(type, 0);
}

}  // namespace ambit::test
