// Hands messages between gRPC and the reader and writer, without a copy.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <ranges>
#include <string_view>
#include <vector>

#include "grpcpp/support/byte_buffer.h"
#include "proto/wire/reader.h"
#include "proto/wire/writer.h"

namespace ambit::wire {

// A message's bytes, where gRPC received them.
class Chunks {
 public:
  explicit Chunks(const grpc::ByteBuffer& bytes) {
    // It fails only for an empty buffer, which is an empty message.
    static_cast<void>(bytes.Dump(&slices_));
    views_.reserve(slices_.size());
    for (const grpc::Slice& slice : slices_) {
      views_.emplace_back(reinterpret_cast<const char*>(slice.begin()), slice.size());
    }
  }
  Chunks(const Chunks&) = delete;
  Chunks& operator=(const Chunks&) = delete;

  std::span<const std::string_view> views() const { return views_; }

 private:
  std::vector<grpc::Slice> slices_;
  std::vector<std::string_view> views_;
};

inline bool Equals(const grpc::ByteBuffer& bytes, std::string_view other) {
  if (bytes.Length() != other.size()) return false;
  const Chunks chunks(bytes);
  return std::ranges::equal(std::views::join(chunks.views()), other);
}

// Takes what `writer` holds.
inline grpc::ByteBuffer TakeBuffer(Writer& writer) {
  const size_t size = writer.size();
  const bool owned = size > 0 && writer.lent_by() == nullptr;
  Writer::Bytes bytes = writer.Release();
  const grpc::Slice slice =
      owned ? grpc::Slice(bytes.release(), size, std::free) : grpc::Slice(bytes.get(), size);
  return {&slice, 1};
}

template <core::Message M>
grpc::ByteBuffer Serialize(const M& message) {
  Writer writer;
  writer.PutFields(message);
  return TakeBuffer(writer);
}

template <core::Message M>
bool Parse(const grpc::ByteBuffer& bytes, M& message) {
  return Parse(Chunks(bytes).views(), message);
}

}  // namespace ambit::wire
