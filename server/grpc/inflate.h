// Compressed requests. gRPC would inflate them whole, however large, so it is told not to.
#pragma once

#include <cstddef>
#include <optional>

#include "grpcpp/support/byte_buffer.h"

namespace ambit::server {

// The size that the bytes inflate to, or some size above `most`. Nothing unless they are gzip or
// deflate throughout, checksum included: gRPC does not say which messages are compressed, and a
// plain one may start as deflate does.
std::optional<size_t> InflatedSize(const grpc::ByteBuffer& bytes, size_t most);

// Inflates the bytes in place. `size` is their whole InflatedSize().
void Inflate(grpc::ByteBuffer& bytes, size_t size);

}  // namespace ambit::server
