#pragma once

#include <tiny_gltf.h>

#include <cstddef>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"

namespace ambit::cli {

// `section` is the name of the list in a glTF, such as "nodes".
template <typename T>
absl::StatusOr<const T*> GltfItem(const std::vector<T>& list, const char* section, int index) {
  if (index >= 0 && static_cast<size_t>(index) < list.size()) return &list[index];
  return absl::InvalidArgumentError(absl::StrCat("there is no ", section, "[", index, "]"));
}

// The elements of an accessor, which are known to lie within their buffers. It points into the
// model, and copies nothing.
class GltfAccessor {
 public:
  static absl::StatusOr<GltfAccessor> Of(const tinygltf::Model& model,
                                         const tinygltf::Accessor& accessor);

  size_t size() const { return accessor_->count; }
  bool HoldsPoints() const { return accessor_->type == TINYGLTF_TYPE_VEC3; }
  bool HoldsIndexes() const;

  // Requires an element and a component that it has.
  double At(size_t element, size_t component = 0) const;

 private:
  struct Elements {
    double At(size_t element, size_t component) const;

    const unsigned char* first = nullptr;  // Null if all are 0.
    size_t count = 0;
    size_t stride = 0;
    int component_type = 0;
  };

  static absl::StatusOr<Elements> Locate(const tinygltf::Model& model, int view_index,
                                         size_t offset, size_t count, int type, int component_type);

  const tinygltf::Accessor* accessor_ = nullptr;
  Elements dense_;
  // The elements that a sparse accessor replaces, in rising order, and their values.
  Elements sparse_indexes_;
  Elements sparse_values_;
};

}  // namespace ambit::cli
