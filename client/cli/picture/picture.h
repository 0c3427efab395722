// A world and a question, drawn from above.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "client/cli/csv/entity_file.h"
#include "core/level/level.h"
#include "core/picture/outline.h"
#include "core/picture/plane.h"

namespace ambit::cli {

using core::Extent;
using core::Outline;
using core::Xy;

// Blue and red belong to outlines.
inline constexpr const char* kMutedColor = "#94a3b8";
inline constexpr const char* kSecondMutedColor = "#8fb996";
inline constexpr const char* kHighlightColor = "#f08c00";
inline constexpr const char* kInkColor = "#1e293b";

// Entities that are drawn alike, and have a line in the legend.
struct Group {
  std::string label;
  const char* color = kMutedColor;
  bool emphasized = false;
  std::vector<size_t> rows;
};

struct Picture {
  std::string title;
  std::vector<Group> groups;  // Later ones are on top.
  std::vector<Outline> outlines;
  std::shared_ptr<const core::Level> level;  // Not null. It lies under the rest.
};

// Shows the ground from above: included outlines in blue and excluded ones in red.
// The size of the result is bounded, however many entities and obstacles there are.
std::string DrawSvg(const EntityTable& table, const core::Space& space,
                    std::span<const core::BodyDefinition> bodies, const Picture& picture);

}  // namespace ambit::cli
