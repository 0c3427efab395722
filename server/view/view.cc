#include "server/view/view.h"

#include <cstdint>
#include <initializer_list>
#include <new>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "core/base/checks.h"
#include "core/expression/expression.h"
#include "core/schema/checks.h"
#include "server/session/engine.h"
#include "server/view/encoding.h"

namespace ambit::server {
namespace {

constexpr const char* kViewJson = "application/json";
constexpr const char* kViewBytes = "application/octet-stream";
constexpr size_t kMostExpressionBytes = 4096;

// Names and texts, listed by assets.cmake.
const std::initializer_list<std::pair<std::string_view, std::string_view>> kPageFiles = {
#include "page_files.inc"
};

const char* ContentTypeOf(std::string_view name) {
  if (name.ends_with(".js")) return "text/javascript; charset=utf-8";
  if (name.ends_with(".css")) return "text/css; charset=utf-8";
  if (name.ends_with(".svg")) return "image/svg+xml";
  return "text/html; charset=utf-8";
}

ViewReply ViewFailure(const absl::Status& error) {
  int status = 400;
  if (absl::IsNotFound(error)) status = 404;
  if (absl::IsUnavailable(error)) status = 429;
  if (absl::IsResourceExhausted(error)) status = 503;
  return {status, kViewJson, EncodeViewError(std::string(error.message()))};
}

absl::StatusOr<core::Region> ReadSelection(std::string_view text, const core::Space& space) {
  if (text.size() > kMostExpressionBytes) {
    return absl::InvalidArgumentError(absl::StrCat(
        "it has ", text.size(), " bytes, but the view takes at most ", kMostExpressionBytes));
  }
  absl::StatusOr<core::Region> region = core::ParseExpression(text, space, false);
  AMBIT_RETURN_IF_ERROR(region.status());
  AMBIT_RETURN_IF_ERROR(core::CheckRegion(*region, {.dimensions = space.dimensions}));
  return region;
}

}  // namespace

LiveView::LiveView(Engine& engine) : engine_(engine), surveyor_(engine.tick.kernel) {}

std::optional<ViewReply> LiveView::PageFile(std::string_view path) {
  if (path.empty()) path = "index.html";
  for (const auto& [name, text] : kPageFiles) {
    if (name == path) return ViewReply{200, ContentTypeOf(name), std::string(text)};
  }
  return std::nullopt;
}

ViewReply LiveView::Get(std::string_view path, const ViewParameters& parameters) {
  try {
    if (path != "worlds" && path != "window" && path != "frame" && path != "level") {
      return ViewFailure(absl::NotFoundError("the view has no " + core::QuotedName(path)));
    }
    absl::StatusOr<ViewReply> reply =
        absl::UnavailableError("the view has had its share of the processor; ask again soon");
    // The level is drawn outside the world's lock, so it need not wait for a tick to end.
    const std::string_view awaited = path == "level" ? "" : ParameterText(parameters, "world");
    pacer_.Run(awaited, [&](const std::function<bool()>& out_of_time) {
      reply = Answer(path, parameters, out_of_time);
    });
    return reply.ok() ? *std::move(reply) : ViewFailure(reply.status());
  } catch (const std::bad_alloc&) {
    return ViewFailure(absl::ResourceExhaustedError("the server is out of memory"));
  }
}

absl::StatusOr<ViewReply> LiveView::Answer(std::string_view path, const ViewParameters& parameters,
                                           const std::function<bool()>& out_of_time) {
  if (path == "worlds") return ViewReply{200, kViewJson, EncodeWorldList(engine_.worlds)};
  const auto found = engine_.worlds.Find(ParameterText(parameters, "world"));
  if (!found.ok()) return core::Prefixed("world: ", found.status());
  core::World& world = **found;
  if (path == "window") {
    const absl::StatusOr<core::Axes> axes = ReadAxes(parameters, world.settings());
    AMBIT_RETURN_IF_ERROR(axes.status());
    return ViewReply{200, kViewJson, EncodeWindow(surveyor_.ChooseWindow(world, *axes))};
  }
  if (path == "level") {
    core::Extent window;
    AMBIT_RETURN_IF_ERROR(ReadWindow(parameters, window));
    const std::vector<uint8_t> tile = core::Surveyor::DrawTile(world, window, out_of_time);
    return ViewReply{200, kViewBytes, std::string(tile.begin(), tile.end())};
  }

  absl::StatusOr<core::SurveyRequest> request = ReadSurveyRequest(parameters, world.settings());
  AMBIT_RETURN_IF_ERROR(request.status());
  // A bad expression fails alone, so that the picture carries on while one is being typed.
  std::string error;
  if (const std::string_view text = ParameterText(parameters, "expr"); !text.empty()) {
    absl::StatusOr<core::Region> region = ReadSelection(text, world.settings().space());
    error = std::string(region.status().message());
    if (region.ok()) request->selection = *std::move(region);
  }
  const core::Survey& survey = surveyor_.Take(world, *request, out_of_time);
  if (request->selection && !survey.selected_count) {
    error = "it is too costly to answer between two ticks";
  }
  return ViewReply{200, kViewBytes, EncodeFrame(survey, error)};
}

}  // namespace ambit::server
