#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/picture/plane.h"

namespace ambit::cli {

using core::Extent;
using core::Xy;

// Writes an SVG document, in pixels with y down. Text is escaped; attributes are trusted.
class Svg {
 public:
  Svg(double width, double height, std::string_view title);

  // What is drawn until EndGroup() takes these attributes.
  void BeginGroup(const std::string& attributes);
  // What is drawn until EndGroup() is cut off at `window`.
  void BeginClippedGroup(const Extent& window);
  void EndGroup();

  // Shapes may reach any distance beyond the page.
  void Circle(Xy center, double radius);
  void Rectangle(const Extent& extent);
  void Polygon(std::vector<Xy> corners);
  void Line(Xy from, Xy to);
  // Compact, at whole pixels.
  void Dots(std::span<const Xy> centers, double radius, const char* color);
  // Stretches a PNG file over the extent.
  void Image(const Extent& extent, const std::string& png);
  void Text(Xy baseline_start, std::string_view text);

  std::string Finish() &&;

 private:
  void HugeCircle(Xy center, double radius);

  Extent page_;
  std::string out_;
  int clips_ = 0;
};

}  // namespace ambit::cli
