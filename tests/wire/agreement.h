// Holds ambit's reader and writer of messages against protobuf's own parser.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "google/protobuf/descriptor.h"

namespace ambit::test {

struct Verdict {
  bool accepted = false;     // By protobuf.
  std::string disagreement;  // Empty if there is none.
};

struct MessageType {
  const google::protobuf::Descriptor* descriptor;
  // Checks that wire::Reader accepts `bytes` exactly if protobuf does, and that writing what it
  // read gives protobuf's message, less its unknown fields. `seed` cuts the bytes into chunks.
  Verdict (*compare)(std::string_view bytes, uint32_t seed);
};

// Each request, with TickReply and Update. The first is TickRequest.
std::span<const MessageType> MessageTypes();

}  // namespace ambit::test
