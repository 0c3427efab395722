#include "client/cpp/src/encode_region.h"

#include <string>
#include <variant>

#include "client/cpp/src/access.h"
#include "client/cpp/src/checks.h"
#include "client/cpp/src/region_part.h"

namespace ambit::internal {
namespace {

// Either corner may be shared by every question.
Status CheckNotInverted(const BoxForm& box, size_t dimensions) {
  const std::vector<double>& lo = box.lo.values;
  const std::vector<double>& hi = box.hi.values;
  const size_t values = box.lo.per_question ? lo.size() : hi.size();
  for (size_t row = 0; row < values; row += dimensions) {
    const double* low = &lo[box.lo.per_question ? row : 0];
    const double* high = &hi[box.hi.per_question ? row : 0];
    for (size_t axis = 0; axis < dimensions; ++axis) {
      if (low[axis] <= high[axis]) continue;
      const std::string question =
          values > dimensions ? " (question " + std::to_string(row / dimensions) + ")" : "";
      return Invalid("box.lo", "is above hi on axis " + std::to_string(axis) + question);
    }
  }
  return {};
}

class RegionEncoder {
 public:
  explicit RegionEncoder(TemplateColumns& columns) : columns_(columns) {}

  // An error starts with a field of `out`.
  Status Encode(const RegionPart& part, v1::Region& out) {
    return std::visit([&](const auto& kind) { return Encode(kind, out); }, part.kind);
  }

 private:
  Status Encode(const CompoundPart& compound, v1::Region& out) {
    if (compound.op == Operator::kNot) {
      return Prefixed("negation.", Encode(*compound.operands[0], *out.mutable_negation()));
    }
    return compound.op == Operator::kAnd ? EncodeChain("all_of", compound, *out.mutable_all_of())
                                         : EncodeChain("any_of", compound, *out.mutable_any_of());
  }

  // A chain may be thousands long, so it is walked without recursion.
  Status EncodeChain(const char* field, const CompoundPart& compound, v1::Regions& out) {
    std::vector<const RegionPart*> pending;
    const auto push_operands = [&pending](const CompoundPart& link) {
      for (size_t i = link.operands.size(); i-- > 0;) pending.push_back(link.operands[i].get());
    };
    push_operands(compound);
    while (!pending.empty()) {
      const RegionPart& operand = *pending.back();
      pending.pop_back();
      if (const CompoundPart* link = operand.ChainOf(compound.op)) {
        push_operands(*link);
      } else if (const Status status = Encode(operand, *out.add_operands()); !status.ok()) {
        const std::string index = std::to_string(out.operands_size() - 1);
        return Prefixed(std::string(field) + "[" + index + "].", status);
      }
    }
    return {};
  }

  Status Encode(const ShapePart& shape, v1::Region& out) {
    if (const auto* sphere = std::get_if<SphereForm>(&shape.form)) {
      v1::Sphere& wire = *out.mutable_sphere();
      AMBIT_TRY(EncodeModes("sphere.placement", shape, wire));
      if (sphere->center) {
        AMBIT_TRY(columns_.AddPoints("sphere.center", *sphere->center, *wire.mutable_center()));
      }
      return columns_.AddRadii("sphere.radius", sphere->radius, *wire.mutable_radius());
    }
    const auto& box = std::get<BoxForm>(shape.form);
    v1::Box& wire = *out.mutable_box();
    AMBIT_TRY(EncodeModes("box.placement", shape, wire));
    AMBIT_TRY(columns_.AddPoints("box.lo", box.lo, *wire.mutable_lo()));
    AMBIT_TRY(columns_.AddPoints("box.hi", box.hi, *wire.mutable_hi()));
    return CheckNotInverted(box, columns_.dimensions());
  }

  template <typename WireShape>
  Status EncodeModes(const char* placement_field, const ShapePart& shape, WireShape& out) const {
    if (shape.anchored && !columns_.has_anchors()) {
      return Invalid(placement_field, "is anchored, but the query has no anchors; use For()");
    }
    out.set_test(static_cast<v1::Test>(shape.test));
    out.set_placement(shape.anchored ? v1::PLACEMENT_ANCHORED : v1::PLACEMENT_FIXED);
    return {};
  }

  Status Encode(const TagsPart& tags, v1::Region& out) {
    v1::TagMask& wire = tags.all ? *out.mutable_all_tags() : *out.mutable_any_tag();
    return columns_.AddMasks(tags.all ? "all_tags.mask" : "any_tag.mask", tags.mask,
                             *wire.mutable_mask());
  }

  static Status Encode(const ExpressionPart& expression, v1::Region& out) {
    out.set_expression(expression.text);
    return CheckUtf8("expression", expression.text);
  }

  TemplateColumns& columns_;
};

}  // namespace

Status EncodeRegion(const Region& region, TemplateColumns& columns, v1::Region& out) {
  const RegionPart& root = *Access::Part(region);
  if (root.parts > kMaxRegionParts) {
    return Invalid("", "has more than " + std::to_string(kMaxRegionParts) + " parts");
  }
  if (root.depth > kMaxRegionDepth) {
    return Invalid("", "is nested more than " + std::to_string(kMaxRegionDepth) + " levels deep");
  }
  return Prefixed(".", RegionEncoder(columns).Encode(root, out));
}

}  // namespace ambit::internal
