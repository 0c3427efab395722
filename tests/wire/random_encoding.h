// Protobuf's encoding by hand, in forms that its own writer never gives.
#pragma once

#include <cstdint>
#include <random>
#include <string>

#include "google/protobuf/descriptor.h"

namespace ambit::test {

enum WireType : uint8_t { kVarint, kFixed64, kLength, kGroup, kGroupEnd, kFixed32 };

// With `padding` more bytes than it needs.
std::string Varint(uint64_t value, int padding = 0);
std::string Tag(uint32_t number, int type);
// A field that has a length.
std::string Nested(uint32_t number, const std::string& contents);

// A message of this type, which is nearly always well formed. Its fields come in any order and any
// number of times, packed or not, among unknown fields and groups and fields of the wrong type.
std::string RandomEncoding(const google::protobuf::Descriptor& type, std::mt19937& random);

}  // namespace ambit::test
