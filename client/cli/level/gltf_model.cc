#include "client/cli/level/gltf_model.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <exception>
#include <filesystem>
#include <span>
#include <string_view>
#include <system_error>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "client/cli/files.h"
#include "client/cli/status.h"
#include "core/base/quoting.h"

namespace ambit::cli {
namespace {

// Of the file, and of its buffers together.
constexpr size_t kMaxGltfBytes = size_t{1} << 31;
// tinygltf recurses into extras.
constexpr int kMaxJsonDepth = 128;

constexpr std::array<std::string_view, 7> kUnusedSections = {
    "animations", "cameras", "images", "materials", "samplers", "skins", "textures"};

// How the names start of the extensions that a file may require. Quantization is read, and the
// others do not change what is drawn where.
constexpr std::array<std::string_view, 11> kAcceptedExtensions = {
    "KHR_mesh_quantization", "KHR_materials_", "KHR_texture_", "EXT_texture_",
    "MSFT_texture_",         "KHR_lights_",    "EXT_lights_",  "KHR_technique",
    "KHR_animation_",        "KHR_physics_",   "OMI_"};

// Renames the unused sections, since tinygltf has no way to skip one, and opens every image.
absl::Status PrepareJson(std::span<char> json) {
  int depth = 0;
  for (size_t at = 0; at < json.size(); ++at) {
    if (json[at] == '}' || json[at] == ']') --depth;
    if ((json[at] == '{' || json[at] == '[') && ++depth > kMaxJsonDepth) {
      return absl::InvalidArgumentError(
          absl::StrCat("its JSON is nested more than ", kMaxJsonDepth, " deep"));
    }
    if (json[at] != '"') continue;
    const size_t first = ++at;
    while (at < json.size() && json[at] != '"') at += json[at] == '\\' ? 2 : 1;
    if (at < json.size() && depth == 1 &&
        std::ranges::count(kUnusedSections, std::string_view(&json[first], at - first)) > 0) {
      json[first] = '_';
    }
  }
  return absl::OkStatus();
}

// Checks the lengths in a .glb, one of which tinygltf lets run 8 bytes past the end.
absl::StatusOr<std::span<char>> JsonChunkOf(std::string& glb) {
  constexpr size_t kHeader = 12;
  constexpr size_t kChunkHeader = 8;
  const auto word_at = [&glb](size_t at) {
    uint32_t word = 0;
    if (at + sizeof word <= glb.size()) std::memcpy(&word, &glb[at], sizeof word);
    return size_t{word};
  };
  const size_t json_end = kHeader + kChunkHeader + word_at(kHeader);
  const size_t data_end = word_at(8) > json_end ? json_end + kChunkHeader + word_at(json_end) : 0;
  const size_t needed = std::max({word_at(8), json_end, data_end});
  if (needed > glb.size()) {
    return absl::InvalidArgumentError(
        absl::StrCat("the file is cut off: it has ", glb.size(), " bytes of ", needed));
  }
  return std::span(glb).subspan(kHeader + kChunkHeader, word_at(kHeader));
}

// The only files that a glTF can have opened.
struct BufferFolder {
  // `name` is a URI whose percent signs have been decoded.
  absl::Status Read(const std::string& name, std::vector<unsigned char>& out) {
    namespace fs = std::filesystem;
    const std::string label = "the buffer " + core::Quoted(name);
    absl::Status outside =
        absl::InvalidArgumentError(label + " is not a file within the glTF's own folder");
    const fs::path relative = fs::path(name).lexically_normal();
    const bool is_url = name.find(':') < name.find('/');
    if (name.empty() || name.find('\0') != std::string::npos || is_url || relative.is_absolute() ||
        *relative.begin() == "..") {
      return outside;
    }
    std::error_code error;
    const fs::path root = fs::canonical(path, error);
    const fs::path file = error ? fs::path() : fs::canonical(root / relative, error);
    if (error) return core::FieldError("cannot read " + label, error.message());
    if (*file.lexically_relative(root).begin() == ".." || !fs::is_regular_file(file, error)) {
      return outside;
    }
    const uintmax_t size = fs::file_size(file, error);
    if (size > bytes_left) return absl::InvalidArgumentError("its buffers are over 2 GiB");
    bytes_left -= size;
    AMBIT_ASSIGN_OR_RETURN(const std::string bytes, ReadBytes(file.string()));
    out.assign(bytes.begin(), bytes.end());
    return absl::OkStatus();
  }

  tinygltf::FsCallbacks Callbacks() {
    return {
        .FileExists = [](const std::string&, void*) { return true; },
        .ExpandFilePath = [](const std::string& name, void*) { return name; },
        .ReadWholeFile =
            [](std::vector<unsigned char>* out, std::string*, const std::string& name, void* self) {
              auto& folder = *static_cast<BufferFolder*>(self);
              folder.status = folder.Read(name, *out);
              return folder.status.ok();
            },
        .user_data = this};
  }

  std::string path;
  size_t bytes_left = kMaxGltfBytes;
  absl::Status status;
};

absl::Status CheckRequiredExtensions(const tinygltf::Model& model) {
  for (const std::string& name : model.extensionsRequired) {
    const auto starts_name = [&name](std::string_view start) { return name.starts_with(start); };
    if (std::ranges::any_of(kAcceptedExtensions, starts_name)) continue;
    return absl::InvalidArgumentError(absl::StrCat("it requires the extension ", core::Quoted(name),
                                                   ", which cannot be read; export it without"));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status LoadGltfModel(std::string bytes, const std::string& folder, tinygltf::Model& model) {
  constexpr size_t kMaxProblemBytes = 300;  // tinygltf may quote a whole buffer.
  if (bytes.size() > kMaxGltfBytes) return absl::InvalidArgumentError("it is over 2 GiB");
  const bool binary = bytes.starts_with("glTF");
  AMBIT_ASSIGN_OR_RETURN(const std::span<char> json,
                         binary ? JsonChunkOf(bytes) : std::span<char>(bytes));
  AMBIT_RETURN_IF_ERROR(PrepareJson(json));

  BufferFolder buffers{.path = folder};
  tinygltf::TinyGLTF parser;
  parser.SetFsCallbacks(buffers.Callbacks());
  parser.SetImageLoader([](auto...) { return true; }, nullptr);
  const auto size = static_cast<unsigned>(bytes.size());
  const auto* data = reinterpret_cast<const unsigned char*>(bytes.data());
  std::string problem;
  std::string warnings;
  bool loaded = false;
  try {
    loaded = binary
                 ? parser.LoadBinaryFromMemory(&model, &problem, &warnings, data, size)
                 : parser.LoadASCIIFromString(&model, &problem, &warnings, bytes.data(), size, "");
  } catch (const std::exception& error) {
    problem = error.what();
  }
  // A compressed mesh fails to load, and its extension is the better explanation.
  AMBIT_RETURN_IF_ERROR(CheckRequiredExtensions(model));
  if (loaded) return absl::OkStatus();
  AMBIT_RETURN_IF_ERROR(buffers.status);
  problem.resize(std::min(problem.size(), kMaxProblemBytes));
  std::ranges::replace(problem, '\n', ' ');
  absl::StripTrailingAsciiWhitespace(&problem);
  return core::FieldError("it is cut off, or is not glTF 2", core::Printable(problem));
}

}  // namespace ambit::cli
