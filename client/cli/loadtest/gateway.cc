#include "client/cli/loadtest/gateway.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "absl/strings/str_cat.h"
#include "client/cli/connection.h"
#include "client/cli/status.h"

namespace ambit::cli::loadtest {
namespace {

constexpr std::chrono::seconds kFirstUpdateTimeout(60);
constexpr std::chrono::milliseconds kUpdateTimeout(100);
// A check moves the whole scene first.
constexpr double kGatewayCheckPause = 0.1;

}  // namespace

Gateway::Gateway(std::unique_ptr<Scene> scene, std::vector<Watch> watches,
                 Subscription subscription)
    : scene_(std::move(scene)),
      watches_(std::move(watches)),
      subscription_(std::move(subscription)) {}

absl::StatusOr<Gateway> Gateway::SetUp(const Client& client, const std::string& name,
                                       const Load& load, size_t index,
                                       const std::vector<WatchKey>& keys) {
  AMBIT_ASSIGN_OR_RETURN(Subscription subscription, FromSdk(client.Subscribe(name)));
  AMBIT_ASSIGN_OR_RETURN(std::vector<Watch> watches, FromSdk(subscription.FollowAll(keys)));
  while (subscription.in_flight() > 0) {
    AMBIT_RETURN_IF_ERROR(FromSdk(subscription.Wait(kFirstUpdateTimeout).status()));
  }
  return Gateway(NewScene(load, index), std::move(watches), std::move(subscription));
}

void Gateway::Run(Tally& tally, const std::stop_token& stop) {
  double next_check = 0;
  uint64_t checks = 0;
  while (!stop.stop_requested()) {
    const Result<Update> update = subscription_.Wait(kUpdateTimeout);
    const Code code = update.status().code();
    // Writers keep count of outages.
    if (code == Code::kDeadlineExceeded || code == Code::kUnavailable) continue;
    if (!update.ok()) {
      tally.AddError(absl::StrCat("a gateway failed: ", update.status().message()));
      return;
    }
    // A restore has no frame, and followed watches end for as long as their writer is cut off.
    if (tally.Now() < next_check || !update->frame() || subscription_.in_flight() > 0 ||
        !std::ranges::all_of(watches_, &Watch::active)) {
      continue;
    }
    next_check = tally.Now() + kGatewayCheckPause;
    scene_->MoveTo(*update->frame());
    Findings findings;
    CheckWatches(*scene_, watches_, checks++, findings);
    tally.Add(findings, Role::kGateway);
  }
}

}  // namespace ambit::cli::loadtest
