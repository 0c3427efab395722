#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "ambit/query_spec.h"
#include "ambit/region.h"

namespace ambit::internal {

inline constexpr size_t kMaxRegionDepth = 64;
inline constexpr size_t kMaxRegionParts = 4096;

// In the order of the wire's values.
enum class ShapeTest : uint8_t { kTouches, kCenter, kInside };

enum class Form : uint8_t {
  kSphere,
  kBox,
  kCone,
  kCapsule,
  kOrientedBox,
  kCircle,
  kSector,
  kPolygon,
  kTrackRange,
};

struct ShapePart {
  Form form;
  // In the order of the fields of the form's message. Any that is absent is not sent.
  std::vector<std::optional<Values<double>>> columns;
  ShapeTest test = ShapeTest::kTouches;
  Placement placement = Placement::kFixed;

  // A track range's `columns` are its alongs and its cross. These are the rest of it.
  std::string track = {};
  std::optional<Values<TrackDistance>> distances = {};
  bool whole_family = false;
};

struct TagsPart {
  Parameter<uint64_t> mask;
  bool all = false;
};

struct GroupPart {
  std::optional<Parameter<uint64_t>> group;  // Empty for the anchor's.
};

struct PhasePart {
  std::optional<Parameter<uint32_t>> phase;  // Empty for the anchor's.
  bool exact = false;
};

struct IdsPart {
  IdListParameter lists;
};

struct AnyPhasePart {};

struct VisiblePart {};

struct SeenByPart {
  std::shared_ptr<const RegionPart> viewers;
};

struct MarginPart {
  std::shared_ptr<const RegionPart> region;
  Parameter<double> margin;
};

struct ExpressionPart {
  std::string text;
};

enum class Operator : uint8_t { kAnd, kOr, kNot };

struct CompoundPart {
  Operator op;
  std::vector<std::shared_ptr<const RegionPart>> operands;
};

struct RegionPart {
  // This part, if its operands are sent as those of an `op` that holds it, as in (a && b) && c.
  const CompoundPart* ChainOf(Operator op) const {
    const auto* compound = std::get_if<CompoundPart>(&kind);
    const bool chains =
        compound && compound->op == op && op != Operator::kNot && !compound->operands.empty();
    return chains ? compound : nullptr;
  }

  bool too_large() const { return depth > kMaxRegionDepth || parts > kMaxRegionParts; }

  std::variant<CompoundPart, ShapePart, TagsPart, ExpressionPart, GroupPart, PhasePart, IdsPart,
               AnyPhasePart, VisiblePart, SeenByPart, MarginPart>
      kind;
  // As sent, with chains flattened.
  size_t depth = 1;
  size_t parts = 1;
};

}  // namespace ambit::internal
