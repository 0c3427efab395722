#include "server/grpc/inflate.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <new>

#include "absl/cleanup/cleanup.h"
#include "google/protobuf/io/coded_stream.h"
#include "grpcpp/support/proto_buffer_reader.h"

#define ZLIB_CONST
#include <zlib.h>

namespace ambit::server {
namespace {

bool StartsAsCompressed(grpc::ByteBuffer& bytes) {
  grpc::ProtoBufferReader reader(&bytes);
  std::array<uint8_t, 2> start{};
  if (!google::protobuf::io::CodedInputStream(&reader).ReadRaw(start.data(), 2)) return false;
  const int word = start[0] << 8 | start[1];
  return word == 0x1F8B || (start[0] == 0x78 && word % 31 == 0);
}

// Unless `out` is null, it gets the inflated bytes.
std::optional<size_t> RunZlib(grpc::ByteBuffer& bytes, size_t most, uint8_t* out) {
  constexpr int kEitherFormat = 32;
  z_stream stream{};
  if (inflateInit2(&stream, MAX_WBITS + kEitherFormat) != Z_OK) throw std::bad_alloc();
  const absl::Cleanup end = [&stream] { inflateEnd(&stream); };
  grpc::ProtoBufferReader reader(&bytes);
  std::array<uint8_t, 16'384> piece;
  while (stream.total_out <= most) {
    const void* data = nullptr;
    int size = 0;
    while (stream.avail_in == 0 && reader.Next(&data, &size)) {
      stream.next_in = static_cast<const uint8_t*>(data);
      stream.avail_in = size;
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

std::optional<size_t> InflatedSize(grpc::ByteBuffer& bytes, size_t most) {
  return StartsAsCompressed(bytes) ? RunZlib(bytes, most, nullptr) : std::nullopt;
}

void Inflate(grpc::ByteBuffer& bytes, size_t size) {
  grpc_slice inflated = grpc_slice_malloc(size);
  RunZlib(bytes, size, GRPC_SLICE_START_PTR(inflated));
  const grpc::Slice slice(inflated, grpc::Slice::STEAL_REF);
  bytes = grpc::ByteBuffer(&slice, 1);
}

}  // namespace ambit::server
