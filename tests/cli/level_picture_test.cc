// The level in what `ambit query --svg` draws.

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <png.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/escaping.h"
#include "tests/cli/ambit_process.h"
#include "tests/harness/temp_dir.h"

namespace ambit::test {
namespace {

// Whether the picture's image covers the middle of each quarter of a square about its centre: the
// top left and right, and then the bottom left and right.
std::vector<bool> CoveredQuarters(const std::string& svg) {
  const size_t start = svg.find(',', svg.find("data:image/png")) + 1;
  std::string file;
  png_image image{.version = PNG_IMAGE_VERSION};
  if (!absl::Base64Unescape(svg.substr(start, svg.find('"', start) - start), &file) ||
      png_image_begin_read_from_memory(&image, file.data(), file.size()) == 0) {
    return {};
  }
  image.format = PNG_FORMAT_GA;
  std::vector<uint8_t> pixels(size_t{2} * image.width * image.height);
  if (png_image_finish_read(&image, nullptr, pixels.data(), 0, nullptr) == 0) return {};
  const size_t reach = image.height / 4;
  std::vector<bool> covered;
  for (const size_t row : {reach, 3 * reach}) {
    for (const size_t column : {image.width / 2 - reach, image.width / 2 + reach}) {
      covered.push_back(pixels[2 * (row * image.width + column) + 1] != 0);
    }
  }
  return covered;
}

TEST(LevelPictureTest, FitsALevelWithNoEntitiesAndShowsItFromAbove) {
  const TempDir folder;
  const std::string svg = folder.File("floor.svg");
  // With y up: a dart that covers only the quarter at the least x and z.
  const std::string level = folder.Write(
      "floor.obj", "v 100 0 100\nv 100 0 110\nv 103.5 0 103.5\nv 110 0 100\nf 1 2 3\nf 1 3 4\n");
  const auto draw = [&](const char* axes) {
    EXPECT_THAT(Ambit({"query", "--level", level, "--axes", axes, "--svg", svg, "all"}),
                Prints(""));
    return ReadFile(svg);
  };
  EXPECT_THAT(CoveredQuarters(draw("unity")), testing::ElementsAre(false, false, true, false));
  EXPECT_THAT(CoveredQuarters(draw("godot")), testing::ElementsAre(true, false, false, false));
  EXPECT_THAT(ReadFile(svg), testing::HasSubstr(">1 obstacle<"));
}

}  // namespace
}  // namespace ambit::test
