#include "core/world/writes.h"

#include "absl/strings/str_cat.h"
#include "core/base/checks.h"

namespace ambit::core {
namespace {

absl::Status CheckPositions(std::string_view field, const std::vector<double>& positions,
                            const std::vector<EntityId>& ids, int dimensions) {
  AMBIT_RETURN_IF_ERROR(CheckColumnSize(field, positions.size(), ids.size(), dimensions));
  return CheckReals(field, positions, Sign::kAny, ids);
}

absl::Status CheckOptional(std::string_view field, size_t size, const std::vector<EntityId>& ids) {
  return size == 0 ? absl::OkStatus() : CheckColumnSize(field, size, ids.size());
}

absl::Status CheckRadii(std::string_view field, const std::vector<double>& radii,
                        const std::vector<EntityId>& ids) {
  AMBIT_RETURN_IF_ERROR(CheckOptional(field, radii.size(), ids));
  return CheckReals(field, radii, Sign::kNonNegative, ids);
}

absl::Status CheckPatch(const Patch& patch) {
  AMBIT_RETURN_IF_ERROR(CheckRadii("radii", patch.radii, patch.ids));
  AMBIT_RETURN_IF_ERROR(CheckOptional("tags", patch.tags.size(), patch.ids));
  AMBIT_RETURN_IF_ERROR(CheckOptional("clear_tags", patch.clear_tags.size(), patch.ids));
  return CheckOptional("set_tags", patch.set_tags.size(), patch.ids);
}

}  // namespace

size_t Writes::rows() const {
  size_t rows = removes.size() + upserts.ids.size() + moves.ids.size();
  for (const Patch& patch : patches) rows += patch.ids.size();
  return rows;
}

void Writes::Clear() {
  removes.clear();
  upserts.ids.clear();
  upserts.positions.clear();
  upserts.radii.clear();
  upserts.tags.clear();
  patches.clear();
  moves.ids.clear();
  moves.positions.clear();
}

absl::Status CheckWrites(const Writes& writes, int dimensions) {
  const Upserts& upserts = writes.upserts;
  AMBIT_RETURN_IF_ERROR(
      CheckPositions("upserts.positions", upserts.positions, upserts.ids, dimensions));
  AMBIT_RETURN_IF_ERROR(CheckRadii("upserts.radii", upserts.radii, upserts.ids));
  AMBIT_RETURN_IF_ERROR(CheckOptional("upserts.tags", upserts.tags.size(), upserts.ids));
  for (size_t i = 0; i < writes.patches.size(); ++i) {
    const absl::Status status = CheckPatch(writes.patches[i]);
    if (!status.ok()) return Prefixed(absl::StrCat("patches[", i, "]."), status);
  }
  return CheckPositions("moves.positions", writes.moves.positions, writes.moves.ids, dimensions);
}

void UnknownIds::Clear() {
  removes.clear();
  patches.clear();
  moves.clear();
}

}  // namespace ambit::core
