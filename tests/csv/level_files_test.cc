// Meshes, height maps and saved levels.

#include "client/cli/level/level_files.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <png.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/str_replace.h"
#include "client/cli/level/saved_level.h"
#include "core/level/vec3.h"
#include "core/schema/level.h"
#include "tests/harness/shared_data.h"
#include "tests/harness/temp_dir.h"

namespace ambit::cli {
namespace {

using core::GeometryDefinition;
using core::Vec3;
using testing::ElementsAre;
using testing::HasSubstr;

template <typename T>
std::string ProblemOf(const absl::StatusOr<T>& read) {
  return std::string(read.status().message());
}

// The three corners of each triangle.
std::vector<Vec3> CornersOf(const absl::StatusOr<GeometryDefinition>& mesh) {
  EXPECT_TRUE(mesh.ok()) << mesh.status();
  if (!mesh.ok()) return {};
  std::vector<Vec3> corners;
  corners.reserve(mesh->triangles.size());
  for (const size_t index : mesh->triangles)
    corners.push_back(Vec3::Of(&mesh->vertices[3 * index]));
  return corners;
}

// The area of each triangle as seen from +z, which is negative if it faces away.
std::vector<double> AreasFromAbove(const std::vector<Vec3>& corners) {
  std::vector<double> areas;
  for (size_t i = 0; i < corners.size(); i += 3) {
    areas.push_back(Cross(corners[i + 1] - corners[i], corners[i + 2] - corners[i])[2] / 2);
  }
  return areas;
}

class LevelFileTest : public testing::Test {
 protected:
  absl::StatusOr<GeometryDefinition> Mesh(const char* name, const std::string& bytes) const {
    return ReadMeshFile(folder_.Write(name, bytes));
  }

  test::TempDir folder_;
};

TEST_F(LevelFileTest, EveryRealLevelAndTerrainHasItsTriangles) {
  const std::filesystem::path data = test::SharedDir() / "data";
  if (!exists(data / "levels") || !exists(data / "terrain")) GTEST_SKIP() << "no data in " << data;
  struct Expected {
    const char* name;
    size_t triangles;
    Vec3 size;
  };
  for (const auto& [name, triangles, size] : {Expected{"dungeon.obj", 10'133, {74, 40, 99}},
                                              {"nav_test.obj", 1'612, {91, 22, 77}},
                                              {"zdm2.glb", 58'772, {77, 36, 60}},
                                              {"town_model.gltf", 30'477, {2048, 22, 2048}},
                                              {"pandora.obj", 60'810, {1472, 448, 832}},
                                              {"track-corner.glb", 1'136, {10, -1, 10}},
                                              {"track-straight.glb", 106, {10, -1, 10}}}) {
    const std::vector<Vec3> corners = CornersOf(ReadMeshFile(data / "levels" / name));
    EXPECT_EQ(corners.size(), 3 * triangles) << name;
    core::Box3 box;
    for (const Vec3& corner : corners) box.Add(corner);
    for (int axis = 0; axis < 3; ++axis) {
      if (size[axis] < 0) continue;  // Not known.
      EXPECT_NEAR(box.hi[axis] - box.lo[axis], size[axis], 0.51) << name;
    }
  }
  for (const auto& [name, triangles, highest] : {std::tuple{"coastline_2.png", 73'728, 232.4},
                                                 {"cliffs_of_carnage_6p.png", 204'800, 80.3},
                                                 {"troy_2p.png", 294'912, 71.1}}) {
    const auto field = ReadHeightMap(data / "terrain" / name, 4, 1.0 / 92);
    ASSERT_TRUE(field.ok()) << field.status();
    EXPECT_EQ(core::CountTriangles(*field), triangles) << name;
    EXPECT_NEAR(std::ranges::max(field->heights), highest, 0.051) << name;
  }
}

constexpr const char* kObjCorners = "v 0 0 0\nv 1 0 0\nv 0 1 0\n";

TEST_F(LevelFileTest, AnObjMayBeWrittenInManyWays) {
  const std::string corners = kObjCorners;
  for (const std::string& text : {
           corners + "f 1 2 3",
           corners + "f -3 -2 -1\nv 9 9 9\n",
           corners + "f 1/1/1 2//1 3/1 # not 4\n",
           corners + "f 1 \\\n 2 \\\r\n 3\n",
           "f 1 2 3\n" + corners,
           "mtllib missing.mtl\nusemtl stone\no wall\ng\ns off\nl 1 2\n" + corners + "f 1 2 3\n",
           std::string(
               "\xEF\xBB\xBFv 0 0 0\r\n\tv\t+1 0. .0 0.5 0.5 0.5\r\nv 0 1e0 0 \r\nf 1 2 3\r\n"),
           std::string("# caf\xE9\rv 0 0 0\rv 1 0 0\rv 0 1 0\rf 1 2 3\r"),
       }) {
    EXPECT_THAT(CornersOf(Mesh("A.OBJ", text)), ElementsAre(Vec3{}, Vec3{1, 0, 0}, Vec3{0, 1, 0}))
        << text;
  }
}

TEST_F(LevelFileTest, AnObjKeepsEveryDigitAndTrianglesOfNoArea) {
  const Vec3 far = {1000000000.125, 0.3, -999999999.7};
  EXPECT_THAT(CornersOf(Mesh("a.obj", "v 1000000000.125 0.3 -999999999.7\nf 1 1 1\n")),
              ElementsAre(far, far, far));
}

TEST_F(LevelFileTest, AConcaveFaceIsCoveredAndNoMore) {
  // A cross of five unit squares.
  const std::vector<double> areas = AreasFromAbove(CornersOf(
      Mesh("a.obj",
           "v 1 0 0\nv 2 0 0\nv 2 1 0\nv 3 1 0\nv 3 2 0\nv 2 2 0\nv 2 3 0\nv 1 3 0\nv 1 2 0\n"
           "v 0 2 0\nv 0 1 0\nv 1 1 0\nf 1 2 3 4 5 6 7 8 9 10 11 12\n")));
  EXPECT_EQ(areas.size(), 10);
  double total = 0;
  for (const double area : areas) total += std::abs(area);
  EXPECT_EQ(total, 5);
}

TEST_F(LevelFileTest, ABadObjIsRefusedByItsLine) {
  std::string crowded = "f";
  for (size_t i = 0; i <= core::kMaxPolygonCorners; ++i) crowded += " 1";
  for (const auto& [line, problem] : std::vector<std::pair<std::string, std::string>>{
           {"f 1 2 4\n", "the index is 4, but there are 3 vertices"},
           {"f 1 2 -4\n", "the index is -4"},
           {"f 0 1 2\n", "\"0\" is not the index"},
           {"f 1 2 4294967297\n", "\"4294967297\" is not the index"},
           {"f 1 2 3x\n", "\"3x\" is not the index"},
           {"f 1 2", "a face needs 3 to 1024 corners, but this has 2"},
           {crowded, "a face needs 3 to 1024 corners"},
           {"v 0 nan 0\nf 1 2 3\n", "nan is not a finite number"},
           {"v 0 1e16 0\nf 1 2 3\n", "1e+16"},
           {"v 0,5 0 0\nf 1 2 3\n", "\"0,5\" is not a number"},
           {"v 0 0", "a vertex needs 3 coordinates"}}) {
    EXPECT_THAT(ProblemOf(Mesh("a.obj", kObjCorners + line)),
                HasSubstr("a.obj: line 4: " + problem));
  }
  EXPECT_THAT(ProblemOf(Mesh("a.obj", kObjCorners)), HasSubstr("has no faces"));
  EXPECT_THAT(ProblemOf(Mesh("a.fbx", kObjCorners)), HasSubstr("must end in .obj"));
}

template <typename T>
std::string RawBytes(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

// The corners of a unit square, and the indexes 0, 1, 2, 3.
std::string SquareBuffer(float first = 0) {
  return RawBytes<float>({first, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0}) +
         RawBytes<uint16_t>({0, 1, 2, 3});
}

using GltfChanges = std::vector<std::pair<std::string, std::string>>;

// One triangle of SquareBuffer(), after each text has been replaced.
std::string GltfText(const GltfChanges& changes = {}) {
  return absl::StrReplaceAll(R"({"asset":{"version":"2.0"},"scenes":[{"nodes":[0]}],
      "nodes":[{"mesh":0}],
      "meshes":[{"primitives":[{"attributes":{"POSITION":0},"indices":1}]}],
      "accessors":[{"bufferView":0,"componentType":5126,"type":"VEC3","count":4},
                   {"bufferView":1,"componentType":5123,"type":"SCALAR","count":3}],
      "bufferViews":[{"buffer":0,"byteLength":48},{"buffer":0,"byteOffset":48,"byteLength":8}],
      "buffers":[{"uri":"a.bin","byteLength":56}]})",
                             changes);
}

class GltfTest : public LevelFileTest {
 protected:
  GltfTest() { folder_.Write("a.bin", SquareBuffer()); }

  absl::StatusOr<GeometryDefinition> Gltf(const GltfChanges& changes) const {
    return Mesh("a.gltf", GltfText(changes));
  }
};

TEST_F(GltfTest, NodesOfTheDefaultScenePlaceTheirMeshes) {
  EXPECT_THAT(CornersOf(Gltf({{R"("scenes":[)", R"("scene":1,"scenes":[{"nodes":[2]},)"},
                              {R"({"mesh":0})",
                               R"({"matrix":[2,0,0,0, 0,2,0,0, 0,0,2,0, 1e9,0,0,1],"children":[1]},
                          {"mesh":0,"translation":[0,0,5],"rotation":[0,0,0.7071068,0.7071068],
                           "scale":[3,1,1]},
                          {"mesh":0})"}})),
              ElementsAre(Vec3{1e9, 0, 10}, Vec3{1e9, 6, 10}, Vec3{1e9 - 2, 0, 10}));
}

TEST_F(GltfTest, AMirroredNodeStillFacesUp) {
  EXPECT_THAT(AreasFromAbove(CornersOf(Gltf({{R"("mesh":0)", R"("mesh":0,"scale":[-1,1,1])"}}))),
              ElementsAre(0.5));
}

TEST_F(GltfTest, ReadsStripsFansAndSparseOrQuantizedPoints) {
  const auto unindexed = [this](const char* mode) {
    return CornersOf(Gltf({{R"("indices":1)", mode}}));
  };
  EXPECT_THAT(AreasFromAbove(unindexed(R"("mode":5)")), ElementsAre(0.5, 0.5));
  EXPECT_THAT(unindexed(R"("mode":6)"), ElementsAre(Vec3{}, Vec3{1, 0, 0}, Vec3{0, 1, 0}, Vec3{},
                                                    Vec3{0, 1, 0}, Vec3{1, 1, 0}));
  // Zeros, but for the element 1.
  EXPECT_THAT(CornersOf(Gltf({{R"("bufferView":0,)", R"("sparse":{"count":1,
                  "indices":{"bufferView":1,"byteOffset":2,"componentType":5123},
                  "values":{"bufferView":0,"byteOffset":36}},)"}})),
              ElementsAre(Vec3{}, Vec3{1, 1, 0}, Vec3{}));
  // The float 1 ends in the bytes 0x80 and 0x3F.
  EXPECT_THAT(CornersOf(Gltf({{"5126", R"(5120,"normalized":true,"byteOffset":1)"},
                              {R"("byteLength":48)", R"("byteLength":48,"byteStride":12)"}})),
              ElementsAre(Vec3{}, Vec3{0, -1, 63.0 / 127}, Vec3{}));
}

TEST_F(GltfTest, WhatIsNotGeometryIsIgnored) {
  const std::string data =
      "data:application/octet-stream;base64," + absl::Base64Escape(SquareBuffer());
  EXPECT_EQ(CornersOf(Gltf({{"a.bin", data}, {R"("asset")", R"(
      "extensionsRequired":["EXT_texture_webp","KHR_materials_unlit"],
      "images":[{"uri":"missing.webp"},{"uri":"data:image/png;base64,"},{}],"asset")"}}))
                .size(),
            3);
}

TEST_F(GltfTest, ABadGltfIsRefusedByItsPlace) {
  for (const auto& [from, to, problem] : std::vector<std::array<std::string, 3>>{
           {R"("count":4)", R"("count":2)", "primitives[0]: an index is 2, but there are 2"},
           {R"("count":4)", R"("count":5)", "accessors[0]: it runs past the end of bufferViews[0]"},
           {R"("count":4)", R"("count":4611686018427387905)", "accessors[0]: it runs past"},
           {R"("count":3)", R"("count":4)", "4 corners are not whole triangles"},
           {R"("byteOffset":48)", R"("byteOffset":52)", "bufferViews[1] runs past the end"},
           {R"("byteLength":56)", R"("byteLength":60)", "cut off"},
           {R"("POSITION":0)", R"("POSITION":7)", "there is no accessors[7]"},
           {R"("POSITION":0)", R"("POSITION":1)", "POSITION: must be VEC3"},
           {R"("indices":1)", R"("indices":0)", "indices: must be unsigned integers"},
           {R"("indices":1)", R"("mode":1)", "its scene has no triangles"},
           {R"("mesh":0)", R"("mesh":1)", "nodes[0]: there is no meshes[1]"},
           {R"("mesh":0)", R"("children":[0])", "nodes[0] has two parents, or is its own ancestor"},
           {R"("mesh":0)", R"("mesh":0,"scale":[1])", "nodes[0]: its transform"},
           {R"("mesh":0)", R"("mesh":0,"scale":[1e16,1,1])", "nodes[0]: a placed vertex"},
           {R"("mesh":0)", R"("extensions":{"EXT_mesh_gpu_instancing":{}})",
            "EXT_mesh_gpu_instancing"},
           {R"("asset")", R"("extensionsRequired":["KHR_draco_mesh_compression"],"asset")",
            "draco"},
           {R"("asset")", R"("extras":)" + std::string(1000, '['), "nested more than"},
           {"56}]}", "56}", "cut off"},
           {"a.bin", "b.bin", "cannot read the buffer \"b.bin\""}}) {
    EXPECT_THAT(ProblemOf(Gltf({{from, to}})), HasSubstr(problem)) << to;
  }
  folder_.Write("a.bin", SquareBuffer(NAN));
  EXPECT_THAT(ProblemOf(Gltf({})), HasSubstr("meshes[0].primitives[0]: vertex 0: nan"));
}

TEST_F(GltfTest, ASmallFileCannotAskForTooManyTriangles) {
  EXPECT_THAT(ProblemOf(Gltf({{R"("bufferView":0,)", ""},
                              {R"("count":4)", R"("count":9000000000000)"},
                              {R"("indices":1)", R"("mode":5)"}})),
              HasSubstr("one file may have"));
}

TEST_F(GltfTest, OnlyItsOwnFolderIsRead) {
  const std::filesystem::path own = folder_.path() / "own";
  create_directories(own / "deep");
  folder_.Write("own/deep/b c.bin", SquareBuffer());
  create_symlink(folder_.path() / "a.bin", own / "link.bin");
  create_symlink(folder_.path(), own / "up");
  const auto with_buffer = [this](const std::string& uri) {
    return Mesh("own/a.gltf", GltfText({{"a.bin", uri}}));
  };
  EXPECT_EQ(CornersOf(with_buffer("./deep/b%20c.bin")).size(), 3);
  for (const std::string& uri : std::vector<std::string>{
           "../a.bin", "%2E%2E%2Fa.bin", "deep/../../a.bin", folder_.File("a.bin"),
           "file://" + folder_.File("a.bin"), "link.bin", "up/a.bin", "deep", "link.bin%00"}) {
    EXPECT_THAT(ProblemOf(with_buffer(uri)), HasSubstr("is not a file within")) << uri;
  }
}

TEST_F(GltfTest, AGlbIsRefusedWhereverItIsCut) {
  std::string json = GltfText({{R"("uri":"a.bin",)", ""}});
  json.resize((json.size() + 3) / 4 * 4, ' ');
  const auto size = static_cast<uint32_t>(json.size());
  const std::string glb = "glTF" + RawBytes<uint32_t>({2, 84 + size, size}) + "JSON" + json +
                          RawBytes<uint32_t>({56, 0x004E4942}) + SquareBuffer();
  EXPECT_EQ(CornersOf(Mesh("a.glb", glb)).size(), 3);
  for (size_t kept = 0; kept < glb.size(); kept += 7) {
    EXPECT_THAT(ProblemOf(Mesh("a.glb", glb.substr(0, kept))), HasSubstr("cut off")) << kept;
  }
}

std::string PngBytes(uint32_t format, uint32_t columns, uint32_t rows, const void* samples) {
  png_image image{.version = PNG_IMAGE_VERSION, .width = columns, .height = rows, .format = format};
  std::string bytes(4096, 0);
  size_t size = bytes.size();
  EXPECT_TRUE(png_image_write_to_memory(&image, bytes.data(), &size, 0, samples, 0, nullptr));
  return bytes.substr(0, size);
}

TEST_F(LevelFileTest, AHeightMapIsItsGreyValuesTimesTheScale) {
  const auto read = [this](const std::string& bytes) {
    return ReadHeightMap(folder_.Write("a.png", bytes), 4, 0.5);
  };
  const std::array<uint16_t, 6> deep = {0, 1, 256, 300, 40000, 65535};
  const std::string whole = PngBytes(PNG_FORMAT_LINEAR_Y, 3, 2, deep.data());
  const GeometryDefinition field = read(whole).value();
  EXPECT_THAT(field.heights, ElementsAre(0, 0.5, 128, 150, 20000, 32767.5));
  EXPECT_EQ(field.columns, 3);
  EXPECT_EQ(field.cell, 4);
  const std::array<uint8_t, 12> shallow = {0, 2, 100, 255};
  EXPECT_THAT(read(PngBytes(PNG_FORMAT_GRAY, 2, 2, shallow.data())).value().heights,
              ElementsAre(0, 1, 50, 127.5));

  EXPECT_THAT(ProblemOf(read(PngBytes(PNG_FORMAT_RGB, 2, 2, shallow.data()))),
              HasSubstr("a.png: it is in colour"));
  EXPECT_THAT(ProblemOf(read(PngBytes(PNG_FORMAT_GRAY, 4, 1, shallow.data()))),
              HasSubstr("4 by 1"));
  EXPECT_THAT(ProblemOf(read("GIF89a")), HasSubstr("not a PNG"));
  for (size_t kept = 4; kept < whole.size(); ++kept) {
    EXPECT_THAT(ProblemOf(read(whole.substr(0, kept))), HasSubstr("cut off")) << kept;
  }
}

TEST(SavedLevelTest, ReadsBackAndIsRefusedWhereverItIsCut) {
  SavedLevel level{.dimensions = 2};
  EXPECT_TRUE(ParseSavedLevel(FormatSavedLevel(level)).ok());
  level.edits.emplace_back().geometry = {.name = "door", .half_extents = {0.1, 1}};
  level.edits.emplace_back().upserts = {.ids = {9}, .geometries = {"door"}, .tags = {4}};
  const std::string bytes = FormatSavedLevel(level);
  EXPECT_EQ(FormatSavedLevel(ParseSavedLevel(bytes).value()), bytes);
  for (size_t kept = 0; kept < bytes.size(); ++kept) {
    EXPECT_THAT(ProblemOf(ParseSavedLevel(bytes.substr(0, kept))),
                HasSubstr(kept < 15 ? "is not a file that" : "cut off"))
        << kept;
  }
  EXPECT_THAT(ProblemOf(ParseSavedLevel(absl::StrReplaceAll(bytes, {{"level 1", "level 2"}}))),
              HasSubstr("cannot read the format \"ambit level 2\""));
  level.edits.erase(level.edits.begin());
  EXPECT_THAT(ProblemOf(ParseSavedLevel(FormatSavedLevel(level))), HasSubstr("is not defined"));
}

}  // namespace
}  // namespace ambit::cli
