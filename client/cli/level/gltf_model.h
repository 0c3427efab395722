#pragma once

#include <tiny_gltf.h>

#include <string>

#include "absl/status/status.h"

namespace ambit::cli {

// Parses a glTF, as text or binary, and reads its buffers from files within `folder`. Images,
// materials and animations are left out. The indexes and sizes in `model` are yet to be checked.
absl::Status LoadGltfModel(std::string bytes, const std::string& folder, tinygltf::Model& model);

}  // namespace ambit::cli
