#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <memory>
#include <span>

#include "absl/container/inlined_vector.h"
#include "absl/functional/function_ref.h"
#include "proto/wire/writer.h"

namespace ambit::server {

// Sends one part of a reply or an update, and may take its memory. Returns false if the client has
// gone.
using PartSink = absl::FunctionRef<bool(wire::Writer&)>;

// Cuts a TickReply or an Update into parts as it is written, so that only one part is in memory at
// a time. Fields that are open at a cut are closed, and opened again in the next part.
class ReplyParts {
 public:
  // `expected_bytes` is a guess at the size of the whole, so that a part seldom has to grow.
  // Large parts are written in the memory of `lender`, if there is one.
  ReplyParts(size_t part_bytes, size_t expected_bytes, PartSink sink,
             std::shared_ptr<wire::Lender> lender = nullptr);

  // For what must not be cut.
  wire::Writer& part() { return part_; }
  // False once the client has gone.
  bool connected() const { return connected_; }
  // The bytes that would fill the part.
  size_t room() const { return part_bytes_ - std::min(part_bytes_, part_.size()); }

  // Opens a message or a packed column. `heading` is called to write its start in each part.
  void Open(const core::Field& field, std::function<void()> heading = nullptr);
  void Close();

  // Appends to the column that is open, over as many parts as it takes.
  template <core::Number T>
  void Append(std::span<const T> values) {
    constexpr size_t kMostValueBytes = 10;
    while (!values.empty() && connected_) {
      SendIfFull();
      const size_t count = std::min(values.size(), room() / kMostValueBytes + 1);
      part_.PutPacked(*open_.back().field, values.first(count));
      values = values.subspan(count);
    }
  }

  // Puts values of a repeated field, over as many parts as it takes.
  template <typename Column>
  void Put(const core::Field& field, const Column& column) {
    if constexpr (core::Numbers<Column>) {
      if (column.empty()) return;
      Open(field);
      Append(std::span(column.data(), column.size()));
      Close();
    } else {
      for (size_t i = 0; i < column.size() && connected_; ++i) {
        SendIfFull();
        part_.Put(field, std::span(&column[i], 1));
      }
    }
  }

  // Sends the part, and starts another.
  void Send();
  // Sends the last part. Returns false if the client has gone.
  bool Finish() { return connected_ && sink_(part_); }

 private:
  struct OpenField {
    const core::Field* field;
    std::function<void()> heading;
    size_t start = 0;
  };

  // A field is never cut between its heading and its first value.
  void SendIfFull() {
    if (room() == 0 && part_.size() > headings_end_) Send();
  }
  void Start(OpenField& open);

  const size_t part_bytes_;
  const size_t reserved_bytes_;
  const PartSink sink_;
  wire::Writer part_;
  absl::InlinedVector<OpenField, 3> open_;  // The outermost first.
  size_t headings_end_ = 0;                 // Of the innermost field, while that is open.
  bool connected_ = true;
};

}  // namespace ambit::server
