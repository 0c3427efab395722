// Every reader of levels refuses any bytes with a reason, or gives geometry that the core takes.
#include <cstddef>
#include <cstdint>
#include <string>

#include "client/cli/level/gltf_file.h"
#include "client/cli/level/obj_file.h"
#include "client/cli/level/png_file.h"
#include "client/cli/level/saved_level.h"
#include "core/schema/checks.h"
#include "tests/fuzz/require.h"

namespace ambit::fuzz {
namespace {

void RequireUsable(absl::StatusOr<core::GeometryDefinition> geometry) {
  Require(geometry.ok() || !geometry.status().message().empty(), "a refusal has a reason");
  if (!geometry.ok()) return;
  geometry->name = "fuzzed";
  RequireOk(core::CheckGeometry(*geometry, 3));
}

void TrySavedLevel(const std::string& bytes) {
  const auto level = cli::ParseSavedLevel(bytes);
  if (!level.ok()) return;
  const std::string written = cli::FormatSavedLevel(*level);
  const auto again = cli::ParseSavedLevel(written);
  RequireOk(again.status());
  Require(cli::FormatSavedLevel(*again) == written, "what is written reads back");
}

}  // namespace
}  // namespace ambit::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string bytes(reinterpret_cast<const char*>(data), size);
  ambit::fuzz::RequireUsable(ambit::cli::ParseObj(bytes));
  // With no folder, no file can be opened.
  ambit::fuzz::RequireUsable(ambit::cli::ParseGltf(bytes, ""));
  ambit::fuzz::RequireUsable(ambit::cli::ParseHeightMap(bytes, 4, 0.5));
  ambit::fuzz::TrySavedLevel(bytes);
  return 0;
}
