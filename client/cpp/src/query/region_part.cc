#include "client/cpp/src/query/region_part.h"

#include "absl/strings/str_cat.h"
#include "client/cpp/src/access.h"

namespace ambit::internal {
namespace {

using PartList = absl::InlinedVector<const RegionPart*, 16>;

// A chain may be thousands long, so it is walked without recursion.
PartList OperandsAsSent(const RegionPart& part) {
  PartList operands;
  PartList pending = {&part};
  while (!pending.empty()) {
    const RegionPart* next = pending.back();
    pending.pop_back();
    if (next != &part && !next->Continues(part.own)) {
      operands.push_back(next);
      continue;
    }
    for (size_t i = next->operands.size(); i-- > 0;) pending.push_back(next->operands[i].get());
  }
  return operands;
}

// An error continues the path of the field that holds `out`.
absl::Status FlattenPart(const RegionPart& part, QuestionCounter& counter, core::Region& out) {
  CopyToSpares(part.own.part, out.part);
  const absl::Status status = std::visit(
      [&]<typename Own>(Own& own) {
        if constexpr (core::Message<Own>) {
          AMBIT_RETURN_IF_ERROR(core::Prefixed(".", counter.Count(own, part.given)));
        }
        if constexpr (requires { own.operands; }) {
          const PartList operands = OperandsAsSent(part);
          own.operands = TakeSpare<core::Region>(operands.size());
          for (const RegionPart* operand : operands) {
            const absl::Status inner = FlattenPart(*operand, counter, own.operands.emplace_back());
            if (!inner.ok())
              return core::Prefixed(core::PathTo(out, own.operands.size() - 1), inner);
          }
        }
        return absl::OkStatus();
      },
      out.part);
  return status.ok() ? status : core::Prefixed(absl::StrCat(".", core::KindOf(out)), status);
}

}  // namespace

absl::Status Flatten(const Region& region, std::string_view field, QuestionCounter& counter,
                     core::Region& out) {
  const RegionPart& root = *Access::Part(region);
  AMBIT_RETURN_IF_ERROR(core::CheckRegionExtent(field, root.depth, root.parts));
  return core::Prefixed(field, FlattenPart(root, counter, out));
}

}  // namespace ambit::internal
