#pragma once

#include <memory>
#include <optional>
#include <variant>

#include "ambit/query_spec.h"
#include "client/cpp/src/query/given.h"
#include "client/cpp/src/query/spares.h"

namespace ambit::internal {

// A query's collision or race question.
struct Question {
  void SpareColumns() {
    SpareAll(collision);
    SpareAll(race);
  }

  core::Collision collision;
  core::Race race;
  Given given;
  std::optional<Shape> shape;  // Of a Fit.
  bool lacks_alongs = false;   // A Project was told to follow its points from no alongs.
};

}  // namespace ambit::internal
