#include "client/cli/level/gltf_accessor.h"

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "client/cli/status.h"

namespace ambit::cli {
namespace {

template <typename T>
double ComponentAt(const unsigned char* element, size_t component) {
  T value;
  std::memcpy(&value, element + component * sizeof value, sizeof value);
  return value;
}

bool IsUnsignedComponent(int type) {
  return type == TINYGLTF_COMPONENT_TYPE_UNSIGNED_BYTE ||
         type == TINYGLTF_COMPONENT_TYPE_UNSIGNED_SHORT ||
         type == TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT;
}

// What a normalized component stores for 1.
double FullScaleOf(int type) {
  switch (type) {
    case TINYGLTF_COMPONENT_TYPE_BYTE:
      return INT8_MAX;
    case TINYGLTF_COMPONENT_TYPE_UNSIGNED_BYTE:
      return UINT8_MAX;
    case TINYGLTF_COMPONENT_TYPE_SHORT:
      return INT16_MAX;
    case TINYGLTF_COMPONENT_TYPE_UNSIGNED_SHORT:
      return UINT16_MAX;
    default:
      return 0;
  }
}

}  // namespace

double GltfAccessor::Elements::At(size_t element, size_t component) const {
  if (first == nullptr) return 0;
  const unsigned char* at = first + element * stride;
  switch (component_type) {
    case TINYGLTF_COMPONENT_TYPE_BYTE:
      return ComponentAt<int8_t>(at, component);
    case TINYGLTF_COMPONENT_TYPE_UNSIGNED_BYTE:
      return ComponentAt<uint8_t>(at, component);
    case TINYGLTF_COMPONENT_TYPE_SHORT:
      return ComponentAt<int16_t>(at, component);
    case TINYGLTF_COMPONENT_TYPE_UNSIGNED_SHORT:
      return ComponentAt<uint16_t>(at, component);
    case TINYGLTF_COMPONENT_TYPE_INT:
      return ComponentAt<int32_t>(at, component);
    case TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT:
      return ComponentAt<uint32_t>(at, component);
    case TINYGLTF_COMPONENT_TYPE_FLOAT:
      return ComponentAt<float>(at, component);
    default:
      return ComponentAt<double>(at, component);
  }
}

absl::StatusOr<GltfAccessor::Elements> GltfAccessor::Locate(const tinygltf::Model& model,
                                                            int view_index, size_t offset,
                                                            size_t count, int type,
                                                            int component_type) {
  AMBIT_ASSIGN_OR_RETURN(const auto* view, GltfItem(model.bufferViews, "bufferViews", view_index));
  AMBIT_ASSIGN_OR_RETURN(const auto* buffer, GltfItem(model.buffers, "buffers", view->buffer));
  const std::string label = absl::StrCat("bufferViews[", view_index, "]");
  const std::vector<unsigned char>& data = buffer->data;
  if (view->byteOffset > data.size() || view->byteLength > data.size() - view->byteOffset) {
    return absl::InvalidArgumentError(label + " runs past the end of its buffer");
  }
  const int component_bytes = tinygltf::GetComponentSizeInBytes(component_type);
  if (component_bytes <= 0) return absl::InvalidArgumentError("its componentType is unknown");
  const size_t bytes =
      static_cast<size_t>(component_bytes) * tinygltf::GetNumComponentsInType(type);
  const size_t stride = std::max(view->byteStride, bytes);
  if (count == 0) return Elements();
  if (offset > view->byteLength || bytes > view->byteLength - offset ||
      count - 1 > (view->byteLength - offset - bytes) / stride) {
    return absl::InvalidArgumentError("it runs past the end of " + label);
  }
  return Elements{&data[view->byteOffset + offset], count, stride, component_type};
}

absl::StatusOr<GltfAccessor> GltfAccessor::Of(const tinygltf::Model& model,
                                              const tinygltf::Accessor& accessor) {
  GltfAccessor made;
  made.accessor_ = &accessor;
  if (accessor.bufferView != -1) {
    AMBIT_ASSIGN_OR_RETURN(made.dense_,
                           Locate(model, accessor.bufferView, accessor.byteOffset, accessor.count,
                                  accessor.type, accessor.componentType));
  }
  const auto& sparse = accessor.sparse;
  if (!sparse.isSparse) return made;
  AMBIT_ASSIGN_OR_RETURN(made.sparse_indexes_,
                         Locate(model, sparse.indices.bufferView, sparse.indices.byteOffset,
                                sparse.count, TINYGLTF_TYPE_SCALAR, sparse.indices.componentType));
  AMBIT_ASSIGN_OR_RETURN(made.sparse_values_,
                         Locate(model, sparse.values.bufferView, sparse.values.byteOffset,
                                sparse.count, accessor.type, accessor.componentType));
  bool rising = IsUnsignedComponent(sparse.indices.componentType);
  double last = -1;
  for (size_t i = 0; rising && i < made.sparse_indexes_.count; ++i) {
    const double index = made.sparse_indexes_.At(i, 0);
    rising = index > last && index < static_cast<double>(accessor.count);
    last = index;
  }
  if (rising) return made;
  return absl::InvalidArgumentError("its sparse indices must rise, and be below its count");
}

bool GltfAccessor::HoldsIndexes() const {
  return accessor_->type == TINYGLTF_TYPE_SCALAR && !accessor_->normalized &&
         IsUnsignedComponent(accessor_->componentType);
}

double GltfAccessor::At(size_t element, size_t component) const {
  double value = dense_.At(element, component);
  for (size_t low = 0, high = sparse_indexes_.count; low < high;) {
    const size_t middle = (low + high) / 2;
    const auto index = static_cast<size_t>(sparse_indexes_.At(middle, 0));
    if (index == element) value = sparse_values_.At(middle, component);
    if (index <= element) low = middle + 1;
    if (index >= element) high = middle;
  }
  const double full_scale = accessor_->normalized ? FullScaleOf(accessor_->componentType) : 0;
  return full_scale == 0 ? value : std::max(value / full_scale, -1.0);
}

}  // namespace ambit::cli
