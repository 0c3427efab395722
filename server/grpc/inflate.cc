#include "server/grpc/inflate.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <new>
#include <string>

#include "absl/cleanup/cleanup.h"
#include "proto/wire/byte_buffer.h"

#define ZLIB_CONST
#include <zlib.h>

namespace ambit::server {
namespace {

bool StartsAsCompressed(const wire::Chunks& bytes) {
  std::string start;
  for (const std::string_view chunk : bytes.views()) start += chunk.substr(0, 2 - start.size());
  if (start.size() < 2) return false;
  const int word = static_cast<uint8_t>(start[0]) << 8 | static_cast<uint8_t>(start[1]);
  return word == 0x1F8B || (start[0] == 0x78 && word % 31 == 0);
}

// Unless `out` is null, it gets the inflated bytes.
std::optional<size_t> RunZlib(const wire::Chunks& bytes, size_t most, uint8_t* out) {
  constexpr int kEitherFormat = 32;
  z_stream stream{};
  if (inflateInit2(&stream, MAX_WBITS + kEitherFormat) != Z_OK) throw std::bad_alloc();
  const absl::Cleanup end = [&stream] { inflateEnd(&stream); };
  auto chunk = bytes.views().begin();
  std::array<uint8_t, 16'384> piece;
  while (stream.total_out <= most) {
    for (; stream.avail_in == 0 && chunk != bytes.views().end(); ++chunk) {
      stream.next_in = reinterpret_cast<const uint8_t*>(chunk->data());
      stream.avail_in = chunk->size();
    }
    stream.next_out = piece.data();
    stream.avail_out = piece.size();
    const int result = inflate(&stream, Z_NO_FLUSH);
    if (out != nullptr) out = std::copy(piece.data(), stream.next_out, out);
    if (result == Z_STREAM_END) break;
    if (result != Z_OK) return std::nullopt;
  }
  return stream.total_out;
}

}  // namespace

std::optional<size_t> InflatedSize(const grpc::ByteBuffer& bytes, size_t most) {
  const wire::Chunks chunks(bytes);
  return StartsAsCompressed(chunks) ? RunZlib(chunks, most, nullptr) : std::nullopt;
}

void Inflate(grpc::ByteBuffer& bytes, size_t size) {
  grpc_slice inflated = grpc_slice_malloc(size);
  RunZlib(wire::Chunks(bytes), size, GRPC_SLICE_START_PTR(inflated));
  const grpc::Slice slice(inflated, grpc::Slice::STEAL_REF);
  bytes = grpc::ByteBuffer(&slice, 1);
}

}  // namespace ambit::server
