#include "core/collision/collision_runner.h"

#include <span>
#include <string>
#include <variant>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "core/base/checks.h"
#include "core/collision/collision_search.h"
#include "core/query/batch/question_loop.h"

namespace ambit::core {
namespace {

Site SiteOf(const std::vector<double>& points, Placement placement) {
  return {points.empty() ? nullptr : &points, placement != Placement::kFixed};
}

Site SiteOf(const Collision& collision, int dimensions) {
  if (const auto* cast = std::get_if<Cast>(&collision)) return SiteOf(cast->from, cast->placement);
  if (const auto* fit = std::get_if<Fit>(&collision)) {
    return fit->shape ? FindVariation(*fit->shape, dimensions).site
                      : SiteOf(fit->position, fit->placement);
  }
  return {.anchored = true};
}

// The body that is cast or fitted, or null if there is none.
absl::StatusOr<const Body*> BodyOf(const Collision& collision, const Snapshot& snapshot) {
  const auto find = [&](const char* field, const std::string& name) -> absl::StatusOr<const Body*> {
    if (name.empty()) return nullptr;
    if (const Body* body = snapshot.FindBody(name)) return body;
    return absl::NotFoundError(absl::StrCat(field, ": there is no body named ", QuotedName(name)));
  };
  if (const auto* cast = std::get_if<Cast>(&collision)) return find("cast.body", cast->body);
  if (const auto* fit = std::get_if<Fit>(&collision)) return find("fit.body", fit->body);
  return nullptr;
}

}  // namespace

struct CollisionRunner::Workspace {
  QuestionLoop loop;
  std::vector<CollisionSearch> searches;  // By worker.
};

CollisionRunner::CollisionRunner() : workspace_(std::make_unique<Workspace>()) {}

CollisionRunner::~CollisionRunner() = default;

void CollisionRunner::Run(const Job& job) {
  const absl::StatusOr<const Body*> body = BodyOf(job.query.collision, job.scene.snapshot());
  if (!body.ok()) return job.answers.Fail(body.status());

  std::vector<CollisionSearch>& searches = workspace_->searches;
  searches.resize(job.pool.threads());
  workspace_->loop.RunEach(
      job, SiteOf(job.query.collision, job.scene.dimensions()),
      [&](int worker) { searches[worker].Start(job, *body); },
      [&](Question question, AnswerWriter& writer, int worker) {
        searches[worker].Answer(question, writer);
      });
}

}  // namespace ambit::core
