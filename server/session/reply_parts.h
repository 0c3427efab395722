#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>

#include "absl/functional/function_ref.h"
#include "ambit/v1/tick.pb.h"

namespace ambit::server {

// Sends one part of a reply. Returns false if the client has gone.
using ReplySink = absl::FunctionRef<bool(const v1::TickReply&)>;

// The most bytes that a value takes on the wire.
inline constexpr size_t kBoolBytes = 1;
inline constexpr size_t kNameBytes = 3;  // Beside those of its text.
inline constexpr size_t kFixedBytes = 8;
inline constexpr size_t kVarint32Bytes = 5;
inline constexpr size_t kVarint64Bytes = 10;

// Cuts a reply into parts as it is written, so that only one part is in memory at a time.
class ReplyParts {
 public:
  // `part` holds the start of the reply, and is reused for each later part.
  ReplyParts(v1::TickReply& part, size_t part_bytes, ReplySink sink)
      : part_(part), part_bytes_(part_bytes), sink_(sink) {}

  v1::TickReply& part() { return part_; }

  // Changes whenever a part is sent, which ends the life of pointers into part().
  size_t parts_sent() const { return parts_sent_; }

  // Accounts for bytes added to part() other than by Append().
  void Charge(size_t bytes) { used_bytes_ += bytes; }

  // Sends the part if it is full.
  void MakeRoom() {
    if (used_bytes_ >= part_bytes_) SendAndContinue();
  }

  // Appends `values` to the repeated field of part() that `field()` returns, over as many parts as
  // it takes. `field` is not called if there are no values.
  template <size_t kValueBytes, typename T, typename Field>
  void Append(std::span<const T> values, Field field) {
    while (!values.empty() && connected_) {
      MakeRoom();
      const size_t count = std::min(values.size(), (part_bytes_ - used_bytes_) / kValueBytes + 1);
      field()->Add(values.data(), values.data() + count);
      used_bytes_ += count * kValueBytes;
      values = values.subspan(count);
    }
  }

  // The same for names, which take their own length as well.
  template <size_t kValueBytes, typename Field>
  void Append(std::span<const std::string> names, Field field) {
    for (size_t i = 0; i < names.size() && connected_; ++i) {
      MakeRoom();
      *field()->Add() = names[i];
      used_bytes_ += kValueBytes + names[i].size();
    }
  }

  // Sends the last part. Returns false if the client has gone.
  bool Finish() { return connected_ && sink_(part_); }

 private:
  void SendAndContinue() {
    part_.set_more(true);
    connected_ = connected_ && sink_(part_);
    part_.Clear();
    used_bytes_ = 0;
    ++parts_sent_;
  }

  v1::TickReply& part_;
  const size_t part_bytes_;
  const ReplySink sink_;
  size_t used_bytes_ = 0;
  size_t parts_sent_ = 0;
  bool connected_ = true;
};

}  // namespace ambit::server
