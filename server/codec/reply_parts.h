#pragma once

#include <algorithm>
#include <cassert>
#include <cstddef>
#include <span>
#include <string>
#include <type_traits>

#include "absl/functional/function_ref.h"
#include "ambit/v1/tick.pb.h"
#include "ambit/v1/watch.pb.h"

namespace ambit::server {

// Sends one part of a reply. Returns false if the client has gone.
template <typename Message>
using PartSink = absl::FunctionRef<bool(const Message&)>;
using ReplySink = PartSink<v1::TickReply>;
using UpdateSink = PartSink<v1::Update>;

// The most bytes that a value takes on the wire.
inline constexpr size_t kBoolBytes = 1;
inline constexpr size_t kEnumBytes = 1;
inline constexpr size_t kNameBytes = 3;  // Beside those of its text.
inline constexpr size_t kFixedBytes = 8;
inline constexpr size_t kVarint32Bytes = 5;
inline constexpr size_t kVarint64Bytes = 10;

// Appends to a repeated field. The core's enums are numbered as the wire's are.
template <typename From, typename To>
void AddAll(std::span<const From> values, google::protobuf::RepeatedField<To>& field) {
  if constexpr (std::is_enum_v<From>) {
    const int count = static_cast<int>(values.size());
    field.Reserve(field.size() + count);
    std::ranges::transform(values, field.AddNAlreadyReserved(count),
                           [](From value) { return static_cast<To>(value); });
  } else {
    field.Add(values.data(), values.data() + values.size());
  }
}

// Cuts a reply or an update into parts as it is written, so that only one part is in memory at a
// time.
template <typename Message>
class Parts {
 public:
  // `part` holds the start of the reply, and is reused for each later part.
  Parts(Message& part, size_t part_bytes, PartSink<Message> sink)
      : part_(part), part_bytes_(part_bytes), sink_(sink) {}

  Message& part() { return part_; }

  // False once the client has gone.
  bool connected() const { return connected_; }

  bool full() const { return used_bytes_ >= part_bytes_; }

  // How many values of this size fill the part; at least 1. Requires that it is not full().
  size_t ValuesThatFit(size_t value_bytes) const {
    assert(!full());
    return (part_bytes_ - used_bytes_) / value_bytes + 1;
  }

  // Changes whenever a part is sent, which ends the life of pointers into part().
  size_t parts_sent() const { return parts_sent_; }

  // Accounts for bytes added to part() other than by Append().
  void CountBytes(size_t bytes) { used_bytes_ += bytes; }

  // Sends the part if it is full.
  void SendIfFull() {
    if (full()) SendAndContinue();
  }

  // Appends `values` to the repeated field of part() that `field()` returns, over as many parts as
  // it takes. `field` is not called if there are no values.
  template <size_t kValueBytes, typename T, typename Field>
  void Append(std::span<const T> values, Field field) {
    while (!values.empty() && connected_) {
      SendIfFull();
      const size_t count = std::min(values.size(), ValuesThatFit(kValueBytes));
      AddAll(values.first(count), *field());
      used_bytes_ += count * kValueBytes;
      values = values.subspan(count);
    }
  }

  // Append() for names, each of which takes its own length as well.
  template <size_t kValueBytes, typename Field>
  void Append(std::span<const std::string> names, Field field) {
    for (size_t i = 0; i < names.size() && connected_; ++i) {
      SendIfFull();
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

  Message& part_;
  const size_t part_bytes_;
  const PartSink<Message> sink_;
  size_t used_bytes_ = 0;
  size_t parts_sent_ = 0;
  bool connected_ = true;
};

using ReplyParts = Parts<v1::TickReply>;
using UpdateParts = Parts<v1::Update>;

}  // namespace ambit::server
