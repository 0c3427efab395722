// Every check on input that needs no look at a world. The SDK makes them at each call, so that a
// bad value costs that call and not the tick, and the server makes them again. An error starts with
// the path to the field, such as "region.all_of[1].sphere.radius".
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "core/base/checks.h"
#include "core/base/limits.h"
#include "core/schema/query.h"

namespace ambit::core {

// What a message's columns are checked against.
struct ColumnUse {
  int dimensions = 0;
  size_t questions = 1;
  bool has_anchors = false;
  // Set for writes, whose columns have a row for each of these, and share none.
  std::optional<std::span<const EntityId>> ids;
};

// Checks that a column has as many values as `field` says. `fixed` is of the message's placement.
absl::Status CheckSize(const Field& field, size_t size, const ColumnUse& use, bool fixed = true);

// Checks that whole rows hold what `field` says. If `ids` is given, there is a row for each, and
// the message names the id at fault.
absl::Status CheckValues(const Field& field, std::span<const double> values, int dimensions,
                         std::span<const EntityId> ids = {});

// Checks one member by its field's options. One that is a message is left to the caller.
template <typename T>
absl::Status CheckField(const Field& field, const T& member, const ColumnUse& use, bool fixed) {
  if constexpr (std::is_same_v<T, std::vector<double>>) {
    AMBIT_RETURN_IF_ERROR(CheckSize(field, member.size(), use, fixed));
    return CheckValues(field, member, use.dimensions,
                       use.ids.value_or(std::span<const EntityId>()));
  } else if constexpr (Numbers<T> || std::is_same_v<T, std::vector<std::string>>) {
    return CheckSize(field, member.size(), use, fixed);
  } else if constexpr (std::is_same_v<T, double>) {
    return CheckValues(field, {&member, 1}, use.dimensions);
  } else if constexpr (std::is_same_v<T, std::optional<double>>) {
    return CheckField(field, member.value_or(0), use, fixed);
  } else if constexpr (std::is_same_v<T, std::string>) {
    return CheckUtf8(field.name, member);
  } else if constexpr (std::is_enum_v<T>) {
    return CheckKnown(field.name, static_cast<int>(member), CountOfValues(member));
  } else {
    return absl::OkStatus();
  }
}

// Checks all that the options of a message's own fields say, and that it has the anchors that its
// placement needs.
template <Message M>
absl::Status CheckFields(const M& message, const ColumnUse& use) {
  bool fixed = true;
  if constexpr (requires { message.placement; }) {
    AMBIT_RETURN_IF_ERROR(CheckField(M::Schema::kPlacement, message.placement, use, fixed));
    fixed = message.placement == Placement::kFixed;
    if (!fixed && !use.has_anchors) {
      return FieldError("placement", "is measured from an anchor, but there are no anchors");
    }
  }
  absl::Status status;
  ForEachField(
      [&](const Field& field, const auto& member) {
        if (status.ok()) status = CheckField(field, member, use, fixed);
      },
      message);
  return status;
}

// Checks that a LineOfSight or an Unblocked raises its ends only in a world that has an up.
absl::Status CheckHeights(const auto& line, int dimensions) {
  const auto check = [dimensions](const char* field, const std::vector<double>& heights) {
    const bool raises = std::ranges::any_of(heights, [](double height) { return height != 0; });
    return RefuseIf(raises && dimensions < 3, field, "needs 3 dimensions or more");
  };
  AMBIT_RETURN_IF_ERROR(check("eye_height", line.eye_height));
  return check("target_height", line.target_height);
}

// What a region's Expression parts are taken for.
enum class Expressions : bool { kRefused, kLeftToTheServer };

// An error starts with `field`, which holds the region.
absl::Status CheckRegion(const Region& region, const ColumnUse& use,
                         std::string_view field = "region",
                         Expressions expressions = Expressions::kRefused);
absl::Status CheckRegionExtent(std::string_view field, size_t depth, size_t parts);
// What follows a region's kind in the path to one of its operands, such as "[2]".
std::string PathTo(const Region& region, size_t operand);
// Checks that there is one list, or one for each question. An error starts with "counts".
absl::Status CheckIdLists(const IdLists& lists, size_t questions);
// Checks the lists of ids in a region that has passed CheckRegion(). An error starts with `field`.
absl::Status CheckListedIds(std::string_view field, const Region& region, const Limits& limits);
absl::Status CheckListSize(std::string_view field, size_t ids, const Limits& limits);

absl::Status CheckQuery(const Query& query, int dimensions,
                        Expressions expressions = Expressions::kRefused);

absl::Status CheckTemplate(const Watches& watches, int dimensions, const Limits& limits,
                           Expressions expressions = Expressions::kRefused);
// An error starts with such as "watches[2]".
absl::Status CheckWatches(std::span<const Watches> watches, int dimensions, const Limits& limits);

absl::Status CheckBody(const BodyDefinition& body, int dimensions);
// All but what only building the track can show, such as a line that needs too many segments.
absl::Status CheckTrack(const TrackDefinition& track);
absl::Status CheckPlaces(const Places& places);
absl::Status CheckPlacings(const Placings& placings);
absl::Status CheckTrail(const Trail& trail);

absl::Status CheckGeometry(const GeometryDefinition& geometry, int dimensions);
absl::Status CheckHeightsEdit(const Heights& heights);
// An upsert must be `whole`, and so name its geometries.
absl::Status CheckObstacles(const Obstacles& obstacles, bool whole, int dimensions);
absl::Status CheckLevelEdit(const LevelEdit& edit, int dimensions);

}  // namespace ambit::core
