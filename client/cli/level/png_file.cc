#include "client/cli/level/png_file.h"

#include <png.h>

#include <csetjmp>
#include <cstring>
#include <string>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "core/base/limits.h"
#include "core/base/quoting.h"

namespace ambit::cli {
namespace {

struct GreyPicture {
  std::string_view unread;
  std::string problem;

  size_t columns = 0;
  size_t sample_bytes = 0;
  std::vector<png_byte> samples;  // The high byte of each comes first.
};

void FeedPng(png_structp png, png_bytep out, size_t size) {
  std::string_view& unread = static_cast<GreyPicture*>(png_get_io_ptr(png))->unread;
  if (size > unread.size()) png_error(png, "the file is cut off");
  std::memcpy(out, unread.data(), size);
  unread.remove_prefix(size);
}

void FailPng(png_structp png, png_const_charp problem) {
  static_cast<GreyPicture*>(png_get_error_ptr(png))->problem = problem;
  png_longjmp(png, 1);
}

// libpng reports an error by a long jump, so nothing with a destructor may live across its calls.
void DecodePng(png_structp png, png_infop info, GreyPicture& picture) {
  if (setjmp(png_jmpbuf(png)) != 0) return;
  png_set_read_fn(png, &picture, FeedPng);
  png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, nullptr,
                              -1);  // Skips text and profiles.
  png_read_info(png, info);
  const size_t columns = png_get_image_width(png, info);
  const size_t rows = png_get_image_height(png, info);
  if ((png_get_color_type(png, info) & PNG_COLOR_MASK_COLOR) != 0) {
    picture.problem = "it is in colour or has a palette; save a height map as 16-bit grey";
    return;
  }
  if (columns < 2 || rows < 2 || columns * rows > core::kMaxHeightSamples) {
    picture.problem =
        absl::StrCat("it is ", columns, " by ", rows, ", but a height map has from 2 by 2 to ",
                     core::kMaxHeightSamples, " samples");
    return;
  }
  png_set_packing(png);
  png_set_strip_alpha(png);
  const int passes = png_set_interlace_handling(png);
  png_read_update_info(png, info);
  const size_t row_bytes = png_get_rowbytes(png, info);
  picture.columns = columns;
  picture.sample_bytes = row_bytes / columns;
  picture.samples.resize(rows * row_bytes);
  for (size_t row = 0; row < passes * rows; ++row) {
    png_read_row(png, &picture.samples[row % rows * row_bytes], nullptr);
  }
  png_read_end(png, nullptr);
}

}  // namespace

absl::StatusOr<core::GeometryDefinition> ParseHeightMap(std::string_view bytes, double cell,
                                                        double height_scale) {
  if (!bytes.starts_with("\x89PNG")) return absl::InvalidArgumentError("it is not a PNG");
  GreyPicture picture{.unread = bytes};
  png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, &picture, FailPng,
                                           [](png_structp, png_const_charp /*warning*/) {});
  png_infop info = png_create_info_struct(png);
  const absl::Cleanup destroy = [&] { png_destroy_read_struct(&png, &info, nullptr); };
  if (info == nullptr) return absl::InternalError("libpng did not start");
  DecodePng(png, info, picture);
  if (!picture.problem.empty()) return absl::InvalidArgumentError(core::Printable(picture.problem));

  core::GeometryDefinition field;
  field.columns = static_cast<uint32_t>(picture.columns);
  field.cell = cell;
  field.heights.reserve(picture.samples.size() / picture.sample_bytes);
  for (size_t at = 0; at < picture.samples.size(); at += picture.sample_bytes) {
    const png_byte* sample = &picture.samples[at];
    const int value = picture.sample_bytes == 2 ? sample[0] << 8 | sample[1] : sample[0];
    field.heights.push_back(value * height_scale);
  }
  return field;
}

}  // namespace ambit::cli
