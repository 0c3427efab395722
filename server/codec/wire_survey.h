// Looks at a request's bytes before they are parsed: an empty message is two bytes on the wire, and
// hundreds in memory.
#pragma once

#include <cstddef>
#include <optional>

#include "google/protobuf/io/zero_copy_stream.h"
#include "google/protobuf/message.h"

namespace ambit::server {

// Far above protobuf's 100, so that a region nested too deep is parsed and then refused by name.
inline constexpr int kMaxMessageDepth = 4096;

struct WireSurvey {
  // About how much memory the message would take once parsed.
  size_t bytes = 0;
  // One of its own lists that has too many messages, if any does.
  const google::protobuf::FieldDescriptor* crowded = nullptr;
};

// Reads a message of this type, which must be one of ambit.v1.Ambit's requests, and skips over its
// columns. It stops early once either limit is passed. Gives nothing if the bytes are malformed.
std::optional<WireSurvey> SurveyWire(google::protobuf::io::ZeroCopyInputStream& bytes,
                                     const google::protobuf::Descriptor& type, size_t most_bytes,
                                     size_t most_messages);

// Parses just enough of a request to answer it: its short fields that are not lists, and those of
// the messages among them. Returns false if the bytes are malformed.
bool ParseHeading(google::protobuf::io::ZeroCopyInputStream& bytes,
                  google::protobuf::Message& message);

}  // namespace ambit::server
