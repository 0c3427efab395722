#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "ambit/point.h"
#include "ambit/status.h"

namespace ambit::v1 {
class TickReply;
}  // namespace ambit::v1

namespace ambit::internal {

struct Whereabouts {
  std::string track;
  std::vector<EntityId> ids;
  std::vector<double> alongs;
  std::vector<double> offsets;
  std::vector<double> points;
};

// What a reply tells a recovering writer of its own state.
struct Receipt {
  // Returns whether the part was well formed.
  bool AddPart(const v1::TickReply& part);

  uint64_t sequence = 0;  // As on the wire.
  Status status = {};
  uint64_t moment = 0;
  std::optional<std::vector<uint64_t>> writers = {};
  std::vector<EntityId> lost = {};
  std::vector<EntityId> held = {};
  std::vector<Whereabouts> whereabouts = {};
};

}  // namespace ambit::internal
