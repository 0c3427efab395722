// The server's checks, made early so that a bad value costs one call and not the tick. Each returns
// kInvalidArgument with a message that starts with `field`.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "ambit/point.h"
#include "ambit/status.h"

// Returns from the enclosing function if `expression` gives a status that is not OK.
#define AMBIT_TRY(expression)                                                                 \
  do {                                                                                        \
    if (::ambit::Status ambit_status = (expression); !ambit_status.ok()) return ambit_status; \
  } while (false)

namespace ambit::internal {

inline constexpr double kMaxMagnitude = 1e15;

inline bool IsCoordinate(double value) { return std::abs(value) <= kMaxMagnitude; }
inline bool IsRadius(double value) { return value >= 0 && value <= kMaxMagnitude; }
inline bool IsZero(std::span<const double> values) {
  return std::ranges::all_of(values, [](double value) { return value == 0; });
}

inline Status FromCore(const absl::Status& status) {
  if (status.ok()) return {};
  return {static_cast<Code>(status.code()), std::string(status.message())};
}

Status Invalid(std::string_view field, std::string_view cause);

// Puts `prefix` before the message of an error.
Status Prefixed(std::string_view prefix, const Status& status);

// If `ids` is given, there are as many values for each, and the message names the id at fault.
Status CheckCoordinates(std::string_view field, std::span<const double> values,
                        std::span<const EntityId> ids = {});
Status CheckCoordinates(std::string_view field, std::span<const float> values,
                        std::span<const EntityId> ids = {});
Status CheckRadii(std::string_view field, std::span<const double> values,
                  std::span<const EntityId> ids = {});
// `values` has w, x, y and z for each.
Status CheckOrientations(std::string_view field, std::span<const double> values, size_t dimensions,
                         std::span<const EntityId> ids = {});

Status CheckDimensions(std::string_view field, size_t coordinates, size_t dimensions);

// Protobuf cannot parse a message with a string that is not UTF-8.
Status CheckUtf8(std::string_view field, std::string_view text);

// Of a body or a track.
Status CheckName(std::string_view field, std::string_view name);

}  // namespace ambit::internal
