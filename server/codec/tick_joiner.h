#pragma once

#include <cstddef>

#include "absl/status/status.h"
#include "core/tick/tick.h"
#include "proto/wire/messages.h"

namespace ambit::server {

// Joins the parts of a tick. Each is read into one request, which appends to its lists, and those
// lists then become the tick's with no copy. Their memory is kept from tick to tick.
class TickJoiner {
 public:
  // Forgets the last tick.
  void Clear();

  // Returns the request, ready for a part to be read into it with its ids widened.
  wire::TickRequest& BeginPart();
  // Checks the sizes that appending would hide. `narrow_ids` of the part's moves were in `ids_u32`.
  // After an error, which starts with the field, the tick is good only for clearing.
  absl::Status EndPart(size_t narrow_ids, int dimensions);

  // The most memory that joining another part may take beside that part's own: for a copy of the
  // largest column as it grows, and to pad the columns that no part has had yet.
  size_t BytesToJoin(int dimensions) const;

  // Its fields that are not lists are the first part's only until a second is read.
  wire::TickRequest& request() { return request_; }
  // It has its lists once the last part has ended.
  core::Tick& tick() { return tick_; }

 private:
  absl::Status AppendUpserts(int dimensions);
  absl::Status JoinMoves(size_t narrow_ids, int dimensions);
  void SwapLists();

  wire::TickRequest request_;
  core::Tick tick_;
  bool tick_has_lists_ = false;
  // The sizes of the moves' columns before the latest part.
  size_t earlier_ids_ = 0;
  size_t earlier_doubles_ = 0;
  size_t earlier_floats_ = 0;
};

}  // namespace ambit::server
