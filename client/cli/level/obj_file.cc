#include "client/cli/level/obj_file.h"

#include <tiny_obj_loader.h>

#include <algorithm>
#include <cstdint>
#include <span>
#include <sstream>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "client/cli/level/mesh_limits.h"
#include "core/base/quoting.h"
#include "core/level/triangulate.h"

namespace ambit::cli {
namespace {

// tinyobjloader would take a byte-order mark, a comment that follows a statement, and a backslash
// that joins two lines for parts of the statement. Every other byte keeps its place.
std::string BlankAllButStatements(std::string text) {
  if (text.starts_with("\xEF\xBB\xBF")) text.replace(0, 3, "   ");
  bool in_comment = false;
  for (size_t at = 0; at < text.size(); ++at) {
    const std::string_view rest = std::string_view(text).substr(at);
    in_comment = rest[0] == '#' || (in_comment && rest[0] != '\n' && rest[0] != '\r');
    if (in_comment) {
      text[at] = ' ';
    } else if (rest.starts_with("\\\n") || rest.starts_with("\\\r\n")) {
      std::fill_n(&text[at], rest.find('\n') + 1, ' ');
    }
  }
  return text;
}

// tinyobjloader reads a word that is no number as 0, and 0.3 as 0.30000000000000004. So each
// statement that it reports is also read from the text.
class ObjReader {
 public:
  explicit ObjReader(std::string bytes)
      : bytes_(std::move(bytes)), stream_(BlankAllButStatements(bytes_)) {}

  absl::StatusOr<core::GeometryDefinition> Read() {
    tinyobj::callback_t callbacks;
    callbacks.vertex_cb = [](void* self, double, double, double, double) {
      auto& reader = *static_cast<ObjReader*>(self);
      reader.StopOn(reader.AddVertex());
    };
    callbacks.index_cb = [](void* self, tinyobj::index_t* corners, int count) {
      auto& reader = *static_cast<ObjReader*>(self);
      reader.StopOn(reader.AddFace({corners, static_cast<size_t>(count)}));
    };
    // With no reader of materials, it opens no file.
    tinyobj::LoadObjWithCallback(stream_, callbacks, this);
    AMBIT_RETURN_IF_ERROR(status_);
    if (faces_.empty()) return absl::InvalidArgumentError("it has no faces");
    for (const Face& face : faces_) {
      AMBIT_RETURN_IF_ERROR(OnLineAt(face.offset, Split(face)));
    }
    return std::move(mesh_);
  }

 private:
  struct Face {
    size_t offset = 0;  // Of its line.
    size_t first = 0;   // In `corners_`.
    size_t count = 0;
  };

  size_t vertex_count() const { return mesh_.vertices.size() / 3; }

  absl::Status OnLineAt(size_t offset, const absl::Status& status) const {
    if (status.ok()) return status;
    const char line_end = bytes_.find('\n') == std::string::npos ? '\r' : '\n';
    const auto before = std::ranges::count(std::string_view(bytes_).substr(0, offset), line_end);
    return core::Prefixed(absl::StrCat("line ", before + 1, ": "), status);
  }

  void StopOn(const absl::Status& status) {
    if (status.ok()) return;
    status_ = OnLineAt(offset_, status);
    stream_.setstate(std::ios::failbit);
  }

  // Finds the line that the stream has just passed, and its words after the first.
  std::span<const absl::string_view> Arguments() {
    std::string_view read = stream_.view().substr(0, stream_.tellg());
    read = read.substr(0, read.find_last_not_of("\r\n") + 1);
    offset_ = read.find_last_of("\r\n") + 1;
    words_ = absl::StrSplit(absl::string_view(read.data() + offset_, read.size() - offset_),
                            absl::ByAnyChar(" \t"), absl::SkipEmpty());
    return std::span(words_).subspan(1);
  }

  absl::Status AddVertex() {
    const std::span<const absl::string_view> words = Arguments();
    if (words.size() < 3) return absl::InvalidArgumentError("a vertex needs 3 coordinates");
    for (const absl::string_view word : words.first(3)) {
      double value = 0;
      if (!absl::SimpleAtod(word, &value)) {
        return absl::InvalidArgumentError(core::Quoted(std::string(word)) + " is not a number");
      }
      if (!core::IsUsable(value, core::Sign::kAny)) {
        return absl::InvalidArgumentError(core::RealProblem(value, core::Sign::kAny));
      }
      mesh_.vertices.push_back(value);
    }
    return CheckMeshSize(vertex_count(), triangles_);
  }

  absl::Status AddFace(std::span<const tinyobj::index_t> corners) {
    for (const absl::string_view word : Arguments()) {
      int32_t index = 0;
      if (!absl::SimpleAtoi(word.substr(0, word.find('/')), &index) || index == 0) {
        return absl::InvalidArgumentError(core::Quoted(std::string(word)) +
                                          " is not the index of a vertex, which counts from 1");
      }
    }
    if (corners.size() < 3 || corners.size() > core::kMaxPolygonCorners) {
      return absl::InvalidArgumentError(absl::StrCat("a face needs 3 to ", core::kMaxPolygonCorners,
                                                     " corners, but this has ", corners.size()));
    }
    faces_.push_back({offset_, corners_.size(), corners.size()});
    const auto so_far = static_cast<int64_t>(vertex_count());
    for (const tinyobj::index_t& corner : corners) {
      const int64_t index = corner.vertex_index;
      if (index < -so_far) {
        return absl::InvalidArgumentError(
            absl::StrCat("the index is ", index, ", but ", so_far, " vertices come before it"));
      }
      corners_.push_back(static_cast<uint32_t>(index < 0 ? so_far + index : index - 1));
    }
    triangles_ += corners.size() - 2;
    return CheckMeshSize(vertex_count(), triangles_);
  }

  // Waits for the end of the file, since a face may come before its vertices.
  absl::Status Split(const Face& face) {
    const auto indexes = std::span(corners_).subspan(face.first, face.count);
    points_.clear();
    for (const size_t index : indexes) {
      if (index >= vertex_count()) {
        return absl::InvalidArgumentError(absl::StrCat(
            "the index is ", index + 1, ", but there are ", vertex_count(), " vertices"));
      }
      points_.push_back(core::Vec3::Of(&mesh_.vertices[3 * index]));
    }
    const size_t first = mesh_.triangles.size();
    if (face.count == 3) {
      mesh_.triangles.insert(mesh_.triangles.end(), {0, 1, 2});
    } else {
      core::Triangulate(points_, mesh_.triangles);
    }
    for (uint32_t& corner : std::span(mesh_.triangles).subspan(first)) corner = indexes[corner];
    return absl::OkStatus();
  }

  std::string bytes_;
  std::istringstream stream_;
  size_t offset_ = 0;  // Of the latest statement.
  std::vector<absl::string_view> words_;
  absl::Status status_;

  std::vector<Face> faces_;
  std::vector<uint32_t> corners_;
  size_t triangles_ = 0;
  std::vector<core::Vec3> points_;
  core::GeometryDefinition mesh_;
};

}  // namespace

absl::StatusOr<core::GeometryDefinition> ParseObj(std::string bytes) {
  return ObjReader(std::move(bytes)).Read();
}

}  // namespace ambit::cli
