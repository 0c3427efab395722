#pragma once

#include <cstddef>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "core/base/limits.h"

namespace ambit::cli {

// A reader asks before it grows a mesh, so that a small file cannot take all the memory.
inline absl::Status CheckMeshSize(size_t vertices, size_t triangles) {
  if (vertices <= core::kMaxMeshVertices && triangles <= core::kMaxMeshTriangles) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(absl::StrCat("one file may have ", core::kMaxMeshVertices,
                                                 " vertices and ", core::kMaxMeshTriangles,
                                                 " triangles; split it into several"));
}

}  // namespace ambit::cli
