#include "core/race/race_runner.h"

#include <span>
#include <string_view>
#include <variant>
#include <vector>

#include "absl/strings/str_cat.h"
#include "core/base/checks.h"
#include "core/base/overloaded.h"
#include "core/query/batch/question_loop.h"
#include "core/race/conversion.h"
#include "core/race/race_search.h"

namespace ambit::core {
namespace {

struct TrackName {
  const char* field = nullptr;  // Null if the question names no track.
  std::string_view name;
};

TrackName TrackNameOf(const Race& race) {
  if (const auto* project = std::get_if<Project>(&race)) return {"project.track", project->track};
  if (const auto* locate = std::get_if<Locate>(&race)) return {"locate.track", locate->track};
  if (const auto* order = std::get_if<Standings>(&race)) return {"standings.track", order->track};
  if (const auto* steer = std::get_if<Steer>(&race); steer != nullptr && !steer->track.empty()) {
    return {"steer.track", steer->track};
  }
  return {};
}

}  // namespace

struct RaceRunner::Workspace {
  QuestionLoop loop;
  std::vector<RaceSearch> searches;  // By worker.
};

RaceRunner::RaceRunner() : workspace_(std::make_unique<Workspace>()) {}

RaceRunner::~RaceRunner() = default;

void RaceRunner::Run(const Job& job) {
  const Race& race = job.query.race;
  const TrackSet& tracks = job.scene.snapshot().tracks();
  const auto [field, name] = TrackNameOf(race);
  const TrackId track = tracks.Find(name);
  if (field != nullptr && track == kNoTrackId) {
    return job.answers.Fail(
        absl::NotFoundError(absl::StrCat(field, ": there is no track named ", QuotedName(name))));
  }

  std::vector<RaceSearch>& searches = workspace_->searches;
  searches.resize(job.pool.threads());
  const auto answer = [&](Question question, AnswerWriter& writer, int worker) {
    RaceSearch& search = searches[worker];
    std::visit(Overloaded{
                   [&](const Project& project) { Convert(job, tracks[track], project, writer); },
                   [&](const Locate& locate) { Convert(job, tracks[track], locate, writer); },
                   [&](const Standings& /*standings*/) { search.Rank(track, question, writer); },
                   [&](const auto& /*anchored*/) { search.Answer(track, question, writer); },
               },
               race);
  };
  workspace_->loop.RunEach(job, Site{}, [&](int worker) { searches[worker].Start(job); }, answer);
}

}  // namespace ambit::core
