#include "server/view/view.h"

#include <new>
#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "core/base/checks.h"
#include "core/expression/expression.h"
#include "core/picture/surveyor.h"
#include "core/schema/checks.h"
#include "server/session/engine.h"
#include "server/view/encoding.h"
#include "server/view/pacer.h"
#include "server/view/page.h"
#include "server/view/parameters.h"

namespace ambit::server {
namespace {

constexpr const char* kViewJson = "application/json";
constexpr size_t kMostExpressionBytes = 4096;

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

class LiveView::Routes {
 public:
  explicit Routes(Engine& engine) : engine_(engine), surveyor_(engine.tick.kernel) {}

  ViewPacer& pacer() { return pacer_; }

  absl::StatusOr<ViewReply> Get(std::string_view path, const ViewParameters& parameters) {
    if (path != "worlds" && path != "window" && path != "frame") {
      return absl::NotFoundError(absl::StrCat("the view has no ", core::QuotedName(path)));
    }
    const std::string_view world = ParameterText(parameters, "world");
    absl::StatusOr<ViewReply> reply =
        absl::UnavailableError("the view has had its share of the processor; ask again soon");
    pacer_.Run(world, [&](const std::function<bool()>& out_of_time) {
      reply = Answer(path, world, parameters, out_of_time);
    });
    return reply;
  }

 private:
  absl::StatusOr<ViewReply> Answer(std::string_view path, std::string_view name,
                                   const ViewParameters& parameters,
                                   const std::function<bool()>& out_of_time) {
    if (path == "worlds") return ViewReply{200, kViewJson, EncodeWorldList(engine_.worlds)};
    const absl::StatusOr<std::shared_ptr<core::World>> world = engine_.worlds.Find(name);
    if (!world.ok()) return core::Prefixed("world: ", world.status());
    return path == "window" ? Window(**world, parameters) : Frame(**world, parameters, out_of_time);
  }

  absl::StatusOr<ViewReply> Window(core::World& world, const ViewParameters& parameters) {
    const absl::StatusOr<core::Axes> axes = ReadAxes(parameters, world.settings());
    AMBIT_RETURN_IF_ERROR(axes.status());
    return ViewReply{200, kViewJson, EncodeWindow(surveyor_.ChooseWindow(world, *axes))};
  }

  // A bad expression fails alone, so that the picture carries on while one is being typed.
  absl::StatusOr<ViewReply> Frame(core::World& world, const ViewParameters& parameters,
                                  const std::function<bool()>& out_of_time) {
    absl::StatusOr<core::SurveyRequest> request = ReadSurveyRequest(parameters, world.settings());
    AMBIT_RETURN_IF_ERROR(request.status());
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
    return ViewReply{200, "application/octet-stream", EncodeFrame(survey, error)};
  }

  Engine& engine_;
  ViewPacer pacer_;
  core::Surveyor surveyor_;  // For whoever has the pacer's turn.
};

LiveView::LiveView(Engine& engine) : routes_(std::make_unique<Routes>(engine)) {}

LiveView::~LiveView() = default;

bool LiveView::IsAsset(std::string_view path) { return FindPageFile(path).has_value(); }

ViewReply LiveView::Get(std::string_view path, const ViewParameters& parameters) {
  try {
    if (const std::optional<PageFile> file = FindPageFile(path)) {
      return {200, std::string(file->content_type), std::string(file->text)};
    }
    absl::StatusOr<ViewReply> reply = routes_->Get(path, parameters);
    return reply.ok() ? *std::move(reply) : ViewFailure(reply.status());
  } catch (const std::bad_alloc&) {
    return ViewFailure(absl::ResourceExhaustedError("the server is out of memory"));
  }
}

void LiveView::OnTick(std::string_view world) { routes_->pacer().OnTick(world); }

}  // namespace ambit::server
