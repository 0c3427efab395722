#include "client/cli/picture/svg.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "core/base/quoting.h"

namespace ambit::cli {
namespace {

// Renderers keep coordinates in floats or fixed point, and go wrong far beyond this.
constexpr double kMaxRadius = 1e5;
// How far beyond the page a shape is cut off, so that the cut does not show.
constexpr double kBleed = 10;

// The part of a polygon on one side of a line: where side * (coordinate - limit) is 0 or more.
std::vector<Xy> Clipped(std::span<const Xy> corners, double Xy::* axis, double limit, double side) {
  const auto kept = [&](const Xy& corner) { return side * (corner.*axis - limit) >= 0; };
  std::vector<Xy> clipped;
  for (size_t i = 0; i < corners.size(); ++i) {
    const Xy from = corners[i];
    const Xy to = corners[(i + 1) % corners.size()];
    if (kept(from)) clipped.push_back(from);
    if (kept(from) == kept(to)) continue;
    // From the end that is kept, since the other may be so far away as to swamp it.
    const auto [in, out] = kept(from) ? std::pair(from, to) : std::pair(to, from);
    Xy crossing = in + (out - in) * ((limit - in.*axis) / (out.*axis - in.*axis));
    crossing.*axis = limit;
    clipped.push_back(crossing);
  }
  return clipped;
}

std::string Escaped(std::string_view text) {
  return absl::StrReplaceAll(core::Printable(text), {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}});
}

}  // namespace

Svg::Svg(double width, double height, std::string_view title) : page_{{0, 0}, {width, height}} {
  absl::StrAppendFormat(&out_,
                        R"(<svg xmlns="http://www.w3.org/2000/svg" width="%1$.0f" height="%2$.0f" )"
                        R"(viewBox="0 0 %1$.0f %2$.0f" font-family="monospace">)"
                        "\n<title>%3$s</title>\n",
                        width, height, Escaped(title));
}

void Svg::BeginGroup(const std::string& attributes) {
  absl::StrAppendFormat(&out_, "<g %s>\n", attributes);
}

void Svg::BeginClippedGroup(const Extent& window) {
  absl::StrAppendFormat(&out_, "<clipPath id=\"clip%d\">", ++clips_);
  Rectangle(window);
  absl::StrAppendFormat(&out_, "</clipPath>\n<g clip-path=\"url(#clip%d)\">\n", clips_);
}

void Svg::EndGroup() { out_ += "</g>\n"; }

void Svg::Circle(Xy center, double radius) {
  if (!page_.Meets(Extent::Around(center, radius))) return;
  if (radius > kMaxRadius) return HugeCircle(center, radius);
  absl::StrAppendFormat(&out_, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"%.1f\"/>\n", center.x, center.y,
                        radius);
}

// On the page, its rim is all but straight, so a smaller circle with the same nearest point serves.
void Svg::HugeCircle(Xy center, double radius) {
  const Xy middle = page_.center();
  const double distance = std::hypot(center.x - middle.x, center.y - middle.y);
  const double to_rim = distance - radius;
  if (to_rim < -page_.longer_side()) return Rectangle(Extent::Around(middle, kMaxRadius));
  const double along = (to_rim + kMaxRadius) / distance;
  Circle({middle.x + (center.x - middle.x) * along, middle.y + (center.y - middle.y) * along},
         kMaxRadius);
}

void Svg::Rectangle(const Extent& extent) {
  if (!page_.Meets(extent)) return;
  const Extent near_page = page_.Grown(kBleed);
  const Extent shown{near_page.Clamp(extent.lo), near_page.Clamp(extent.hi)};
  // A rectangle with no width would not even have its outline drawn.
  absl::StrAppendFormat(&out_, "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\"/>\n",
                        shown.lo.x, shown.lo.y, std::max(shown.width(), 0.1),
                        std::max(shown.height(), 0.1));
}

void Svg::Polygon(std::vector<Xy> corners) {
  const Extent near_page = page_.Grown(kBleed);
  for (const auto axis : {&Xy::x, &Xy::y}) {
    corners = Clipped(Clipped(corners, axis, near_page.lo.*axis, 1), axis, near_page.hi.*axis, -1);
  }
  if (corners.empty()) return;
  out_ += "<polygon points=\"";
  for (const Xy corner : corners) absl::StrAppendFormat(&out_, "%.1f,%.1f ", corner.x, corner.y);
  out_.pop_back();
  out_ += "\"/>\n";
}

void Svg::Line(Xy from, Xy to) {
  absl::StrAppendFormat(&out_, "<path d=\"M%.1f %.1fL%.1f %.1f\"/>\n", from.x, from.y, to.x, to.y);
}

void Svg::Dots(std::span<const Xy> centers, double radius, const char* color) {
  if (centers.empty()) return;
  absl::StrAppendFormat(&out_,
                        R"(<path stroke="%s" stroke-width="%.1f" stroke-linecap="round" d=")",
                        color, 2 * radius);
  for (const Xy center : centers) absl::StrAppendFormat(&out_, "M%.0f %.0fh0", center.x, center.y);
  out_ += "\"/>\n";
}

void Svg::Image(const Extent& extent, const std::string& png) {
  absl::StrAppendFormat(&out_,
                        R"(<image x="%.1f" y="%.1f" width="%.1f" height="%.1f" )"
                        R"(preserveAspectRatio="none" href="data:image/png;base64,%s"/>)"
                        "\n",
                        extent.lo.x, extent.lo.y, extent.width(), extent.height(),
                        absl::Base64Escape(png));
}

void Svg::Text(Xy baseline_start, std::string_view text) {
  absl::StrAppendFormat(&out_, "<text x=\"%.1f\" y=\"%.1f\">%s</text>\n", baseline_start.x,
                        baseline_start.y, Escaped(text));
}

std::string Svg::Finish() && { return std::move(out_ += "</svg>\n"); }

}  // namespace ambit::cli
