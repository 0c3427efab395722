#include "client/cli/level/gltf_file.h"

#include <array>
#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "client/cli/level/gltf_accessor.h"
#include "client/cli/level/gltf_model.h"
#include "client/cli/level/mesh_limits.h"
#include "client/cli/status.h"
#include "core/level/vec3.h"

namespace ambit::cli {
namespace {

using core::Vec3;

struct NodeTransform {
  Vec3 Turn(const Vec3& v) const { return axes[0] * v[0] + axes[1] * v[1] + axes[2] * v[2]; }
  Vec3 Place(const Vec3& point) const { return Turn(point) + origin; }
  NodeTransform Place(const NodeTransform& child) const {
    return {{Turn(child.axes[0]), Turn(child.axes[1]), Turn(child.axes[2])}, Place(child.origin)};
  }
  bool mirrors() const { return Dot(Cross(axes[0], axes[1]), axes[2]) < 0; }

  std::array<Vec3, 3> axes = {Vec3{1, 0, 0}, Vec3{0, 1, 0}, Vec3{0, 0, 1}};
  Vec3 origin = {};
};

absl::StatusOr<NodeTransform> TransformOf(const tinygltf::Node& node) {
  const auto fits = [](const std::vector<double>& values, size_t size) {
    return values.empty() || values.size() == size;
  };
  if (!fits(node.matrix, 16) || !fits(node.translation, 3) || !fits(node.rotation, 4) ||
      !fits(node.scale, 3)) {
    return absl::InvalidArgumentError("its transform has the wrong number of values");
  }
  if (!node.matrix.empty()) {
    const double* m = node.matrix.data();
    return NodeTransform{{Vec3::Of(m), Vec3::Of(m + 4), Vec3::Of(m + 8)}, Vec3::Of(m + 12)};
  }
  NodeTransform transform;
  if (!node.rotation.empty()) {
    // The quaternion is x, y, z, w, and was of unit length only in float.
    const Vec3 u = Vec3::Of(node.rotation.data());
    const double w = node.rotation[3];
    const double norm = Dot(u, u) + w * w;
    if (norm == 0) return absl::InvalidArgumentError("its rotation is all zeros");
    for (Vec3& axis : transform.axes) {
      const Vec3 change = Cross(u, Cross(u, axis) + axis * w);
      for (int i = 0; i < 3; ++i) axis[i] += 2 * change[i] / norm;
    }
  }
  for (size_t i = 0; i < node.scale.size(); ++i)
    transform.axes[i] = transform.axes[i] * node.scale[i];
  if (!node.translation.empty()) transform.origin = Vec3::Of(node.translation.data());
  return transform;
}

size_t CountPrimitiveTriangles(int mode, size_t corners) {
  if (mode == TINYGLTF_MODE_TRIANGLES) return corners / 3;
  return corners < 3 ? 0 : corners - 2;
}

// Which of a primitive's corners make its triangle `i`.
std::array<size_t, 3> CornersOfTriangle(int mode, size_t i) {
  if (mode == TINYGLTF_MODE_TRIANGLE_STRIP) return {i, i + 1 + i % 2, i + 2 - i % 2};
  if (mode == TINYGLTF_MODE_TRIANGLE_FAN) return {0, i + 1, i + 2};
  return {3 * i, 3 * i + 1, 3 * i + 2};
}

// Reads each node, mesh and accessor once, so the work is bounded by the file and the triangles.
class SceneFlattener {
 public:
  explicit SceneFlattener(const tinygltf::Model& model)
      : model_(model), reached_(model.nodes.size()) {}

  absl::StatusOr<core::GeometryDefinition> Flatten() {
    AMBIT_ASSIGN_OR_RETURN(const auto* scene,
                           GltfItem(model_.scenes, "scenes", std::max(model_.defaultScene, 0)));
    AMBIT_RETURN_IF_ERROR(Enqueue(scene->nodes, {}));
    while (!waiting_.empty()) {
      const auto [index, parent] = waiting_.back();
      waiting_.pop_back();
      AMBIT_RETURN_IF_ERROR(core::Prefixed(absl::StrCat("nodes[", index, "]: "),
                                           PlaceNode(model_.nodes[index], parent)));
    }
    if (placed_.triangles.empty()) return absl::InvalidArgumentError("its scene has no triangles");
    return std::move(placed_);
  }

 private:
  struct LocalMesh {
    std::vector<Vec3> vertices;
    std::vector<std::array<uint32_t, 3>> triangles;
  };

  absl::Status Enqueue(const std::vector<int>& nodes, const NodeTransform& parent) {
    for (size_t i = nodes.size(); i-- > 0;) {
      const int index = nodes[i];
      AMBIT_RETURN_IF_ERROR(GltfItem(model_.nodes, "nodes", index).status());
      if (reached_[index]) {
        return absl::InvalidArgumentError(
            absl::StrCat("nodes[", index, "] has two parents, or is its own ancestor"));
      }
      reached_[index] = true;
      waiting_.emplace_back(index, parent);
    }
    return absl::OkStatus();
  }

  absl::Status PlaceNode(const tinygltf::Node& node, const NodeTransform& parent) {
    if (node.extensions.contains("EXT_mesh_gpu_instancing")) {
      return absl::InvalidArgumentError(
          "the extension EXT_mesh_gpu_instancing cannot be read; export it without");
    }
    AMBIT_ASSIGN_OR_RETURN(const NodeTransform own, TransformOf(node));
    const NodeTransform transform = parent.Place(own);
    AMBIT_RETURN_IF_ERROR(Enqueue(node.children, transform));
    if (node.mesh == -1) return absl::OkStatus();

    AMBIT_ASSIGN_OR_RETURN(const LocalMesh* mesh, MeshAt(node.mesh));
    const auto first = static_cast<uint32_t>(placed_.vertices.size() / 3);
    AMBIT_RETURN_IF_ERROR(CheckMeshSize(first + mesh->vertices.size(),
                                        placed_.triangles.size() / 3 + mesh->triangles.size()));
    for (const Vec3& vertex : mesh->vertices) {
      const Vec3 point = transform.Place(vertex);
      AMBIT_RETURN_IF_ERROR(core::CheckReals("a placed vertex", point, core::Sign::kAny));
      placed_.vertices.insert(placed_.vertices.end(), point.begin(), point.end());
    }
    const bool mirrors = transform.mirrors();
    for (auto [a, b, c] : mesh->triangles) {
      if (mirrors) std::swap(b, c);
      placed_.triangles.insert(placed_.triangles.end(), {first + a, first + b, first + c});
    }
    return absl::OkStatus();
  }

  absl::StatusOr<const LocalMesh*> MeshAt(int index) {
    AMBIT_ASSIGN_OR_RETURN(const auto* source, GltfItem(model_.meshes, "meshes", index));
    const auto [entry, is_new] = meshes_.try_emplace(index);
    for (size_t i = 0; is_new && i < source->primitives.size(); ++i) {
      AMBIT_RETURN_IF_ERROR(
          core::Prefixed(absl::StrCat("meshes[", index, "].primitives[", i, "]: "),
                         AddPrimitive(source->primitives[i], entry->second)));
    }
    return &entry->second;
  }

  absl::StatusOr<const GltfAccessor*> AccessorAt(int index) {
    if (const auto known = accessors_.find(index); known != accessors_.end()) return &known->second;
    AMBIT_ASSIGN_OR_RETURN(const auto* source, GltfItem(model_.accessors, "accessors", index));
    const absl::StatusOr<GltfAccessor> accessor = GltfAccessor::Of(model_, *source);
    AMBIT_RETURN_IF_ERROR(
        core::Prefixed(absl::StrCat("accessors[", index, "]: "), accessor.status()));
    return &accessors_.emplace(index, *accessor).first->second;
  }

  // Points and lines are left out.
  absl::Status AddPrimitive(const tinygltf::Primitive& primitive, LocalMesh& mesh) {
    const int mode = primitive.mode;
    const auto position = primitive.attributes.find("POSITION");
    if (position == primitive.attributes.end() || mode < TINYGLTF_MODE_TRIANGLES) {
      return absl::OkStatus();
    }
    AMBIT_RETURN_IF_ERROR(core::RefuseIf(mode > TINYGLTF_MODE_TRIANGLE_FAN, "mode", "is unknown"));
    AMBIT_ASSIGN_OR_RETURN(const GltfAccessor* points, AccessorAt(position->second));
    AMBIT_RETURN_IF_ERROR(core::RefuseIf(!points->HoldsPoints(), "POSITION", "must be VEC3"));
    const GltfAccessor* indexes = nullptr;
    if (primitive.indices != -1) {
      AMBIT_ASSIGN_OR_RETURN(indexes, AccessorAt(primitive.indices));
      AMBIT_RETURN_IF_ERROR(
          core::RefuseIf(!indexes->HoldsIndexes(), "indices", "must be unsigned integers"));
    }
    const size_t corners = indexes != nullptr ? indexes->size() : points->size();
    if (mode == TINYGLTF_MODE_TRIANGLES && corners % 3 != 0) {
      return absl::InvalidArgumentError(absl::StrCat(corners, " corners are not whole triangles"));
    }
    const size_t count = CountPrimitiveTriangles(mode, corners);
    AMBIT_RETURN_IF_ERROR(CheckMeshSize(0, count));
    AMBIT_RETURN_IF_ERROR(CheckMeshSize(mesh.vertices.size(), mesh.triangles.size() + count));

    // Primitives may share one long accessor, so each takes only the vertices that it uses.
    absl::flat_hash_map<size_t, uint32_t> taken;
    for (size_t i = 0; i < count; ++i) {
      std::array<uint32_t, 3>& triangle = mesh.triangles.emplace_back();
      for (size_t k = 0; k < 3; ++k) {
        const size_t corner = CornersOfTriangle(mode, i)[k];
        const size_t index = indexes != nullptr ? static_cast<size_t>(indexes->At(corner)) : corner;
        const auto [entry, is_new] = taken.try_emplace(index, mesh.vertices.size());
        triangle[k] = entry->second;
        if (!is_new) continue;
        AMBIT_RETURN_IF_ERROR(AddVertex(*points, index, mesh));
      }
    }
    return absl::OkStatus();
  }

  static absl::Status AddVertex(const GltfAccessor& points, size_t index, LocalMesh& mesh) {
    if (index >= points.size()) {
      return absl::InvalidArgumentError(
          absl::StrCat("an index is ", index, ", but there are ", points.size(), " vertices"));
    }
    const Vec3 point = {points.At(index, 0), points.At(index, 1), points.At(index, 2)};
    for (const double value : point) {
      if (core::IsUsable(value, core::Sign::kAny)) continue;
      return core::FieldError(absl::StrCat("vertex ", index),
                              core::RealProblem(value, core::Sign::kAny));
    }
    mesh.vertices.push_back(point);
    return absl::OkStatus();
  }

  const tinygltf::Model& model_;
  std::vector<bool> reached_;
  std::vector<std::pair<int, NodeTransform>> waiting_;  // Nodes, with their parents' transforms.
  std::map<int, LocalMesh> meshes_;
  std::map<int, GltfAccessor> accessors_;
  core::GeometryDefinition placed_;
};

}  // namespace

absl::StatusOr<core::GeometryDefinition> ParseGltf(std::string bytes, const std::string& folder) {
  tinygltf::Model model;
  AMBIT_RETURN_IF_ERROR(LoadGltfModel(std::move(bytes), folder, model));
  return SceneFlattener(model).Flatten();
}

}  // namespace ambit::cli
