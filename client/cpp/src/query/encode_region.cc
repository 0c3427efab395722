#include "client/cpp/src/query/encode_region.h"

#include <string>
#include <variant>

#include "client/cpp/src/access.h"
#include "client/cpp/src/checks.h"
#include "client/cpp/src/limits.h"
#include "client/cpp/src/query/encode_shape.h"
#include "client/cpp/src/query/region_part.h"

namespace ambit::internal {
namespace {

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
    return EncodeShape(shape, columns_, out);
  }

  Status Encode(const TagsPart& tags, v1::Region& out) {
    v1::TagMask& wire = tags.all ? *out.mutable_all_tags() : *out.mutable_any_tag();
    return columns_.Add(tags.all ? "all_tags.mask" : "any_tag.mask", tags.mask,
                        *wire.mutable_mask());
  }

  static Status Encode(const ExpressionPart& expression, v1::Region& out) {
    out.set_expression(expression.text);
    return CheckUtf8("expression", expression.text);
  }

  Status Encode(const GroupPart& part, v1::Region& out) {
    v1::Group& wire = *out.mutable_group();
    if (!part.group) return columns_.CheckHasAnchors("group");
    return columns_.Add("group.group", *part.group, *wire.mutable_group());
  }

  Status Encode(const PhasePart& part, v1::Region& out) {
    v1::Phase& wire = *out.mutable_phase();
    wire.set_exact(part.exact);
    if (!part.phase) return columns_.CheckHasAnchors("phase");
    return columns_.Add("phase.phase", *part.phase, *wire.mutable_phase());
  }

  Status Encode(const IdsPart& part, v1::Region& out) {
    return columns_.Add("ids", part.lists, *out.mutable_ids());
  }

  static Status Encode(AnyPhasePart, v1::Region& out) {
    out.mutable_any_phase();
    return {};
  }

  Status Encode(VisiblePart, v1::Region& out) {
    out.mutable_visible();
    return columns_.CheckHasAnchors("visible");
  }

  Status Encode(const SeenByPart& part, v1::Region& out) {
    if (among_viewers_) return Invalid("seen_by", "cannot be inside another");
    if (++seen_by_ > kMaxSeenBy) {
      return Invalid("seen_by", "a region has at most " + std::to_string(kMaxSeenBy));
    }
    RegionEncoder viewers(columns_);
    viewers.among_viewers_ = true;
    return Prefixed("seen_by.", viewers.Encode(*part.viewers, *out.mutable_seen_by()));
  }

  Status Encode(const MarginPart& part, v1::Region& out) {
    v1::Margin& wire = *out.mutable_margin();
    AMBIT_TRY(columns_.Add("margin.margin", Role::kLength, part.margin, *wire.mutable_margin()));
    return Prefixed("margin.region.", Encode(*part.region, *wire.mutable_region()));
  }

  TemplateColumns& columns_;
  bool among_viewers_ = false;
  size_t seen_by_ = 0;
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
