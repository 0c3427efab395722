#include "client/cli/loadtest/fleet.h"

#include <algorithm>
#include <chrono>
#include <random>
#include <utility>

#include "absl/strings/str_cat.h"
#include "client/cli/connection.h"
#include "client/cli/progress_bar.h"
#include "client/cli/status.h"

namespace ambit::cli::loadtest {
namespace {

constexpr std::chrono::seconds kFirstUpdateTimeout(60);
constexpr std::chrono::milliseconds kUpdateTimeout(100);
// A check moves the whole scene first.
constexpr double kGatewayCheckPause = 0.1;

}  // namespace

Fleet::Fleet(Load load, std::string address, ClientOptions options)
    : load_(std::move(load)),
      address_(std::move(address)),
      options_(std::move(options)),
      writers_(std::min(load_.clients, load_.worlds)) {}

absl::Status Fleet::SetUp(const StopSignals& signals) {
  std::random_device random;
  const std::string prefix = absl::StrCat("loadtest-", absl::Hex(random(), absl::kZeroPad8),
                                          absl::Hex(random(), absl::kZeroPad8), "-");
  std::vector<Client> clients;
  clients.reserve(writers_.size());
  for (size_t i = 0; i < writers_.size(); ++i) clients.emplace_back(address_, options_);

  ProgressBar progress("Setting up");
  for (size_t world = 0; world < load_.worlds; ++world) {
    if (signals.received()) return absl::CancelledError();
    progress.Show(static_cast<double>(world) / static_cast<double>(load_.worlds));
    const size_t client = world % clients.size();
    AMBIT_ASSIGN_OR_RETURN(
        Writer writer,
        Writer::SetUp(clients[client], world_names_.emplace_back(absl::StrCat(prefix, world)),
                      load_, world));
    writers_[client].push_back(std::move(writer));
  }
  for (size_t gateway = 0; gateway < load_.clients - clients.size(); ++gateway) {
    if (signals.received()) return absl::CancelledError();
    AMBIT_RETURN_IF_ERROR(SetUpGateway(gateway));
  }
  return absl::OkStatus();
}

// Gateways are dealt out to the worlds, and a world's watches to its gateways.
absl::Status Fleet::SetUpGateway(size_t number) {
  const size_t world = number % load_.worlds;
  const size_t gateways_of_world = (load_.clients - world - 1) / load_.worlds;
  std::vector<WatchKey> keys;
  for (WatchKey key = number / load_.worlds; key < load_.watchers; key += gateways_of_world) {
    keys.push_back(key);
  }
  if (keys.empty()) return absl::OkStatus();
  AMBIT_ASSIGN_OR_RETURN(Subscription subscription,
                         FromSdk(Client(address_, options_).Subscribe(world_names_[world])));
  AMBIT_ASSIGN_OR_RETURN(std::vector<Watch> watches, FromSdk(subscription.FollowAll(keys)));
  while (subscription.in_flight() > 0) {
    AMBIT_RETURN_IF_ERROR(FromSdk(subscription.Wait(kFirstUpdateTimeout).status()));
  }
  gateways_.push_back({NewScene(load_, world), std::move(watches), std::move(subscription)});
  return absl::OkStatus();
}

void Fleet::Start(Tally& tally) {
  clients_playing_ = writers_.size();
  for (std::vector<Writer>& writers : writers_) {
    threads_.emplace_back([this, &writers, &tally](const std::stop_token& stop) {
      Play(writers, tally, stop);
      --clients_playing_;
    });
  }
  for (Gateway& gateway : gateways_) {
    threads_.emplace_back(
        [&gateway, &tally](const std::stop_token& stop) { gateway.Run(tally, stop); });
  }
}

void Fleet::Play(std::vector<Writer>& writers, Tally& tally, const std::stop_token& stop) const {
  const uint64_t ticks = load_.ticks_per_world();
  for (uint64_t turn = 0; turn < ticks * writers.size() && !stop.stop_requested(); ++turn) {
    writers[turn % writers.size()].PlayNext(tally, stop);
  }
  const double deadline = load_.Due(0, ticks) + 2 * load_.timeout;
  for (Writer& writer : writers) writer.AwaitAnswer(deadline, tally, stop);
  for (Writer& writer : writers) writer.Finish(tally);
}

void Fleet::Gateway::Run(Tally& tally, const std::stop_token& stop) {
  double next_check = 0;
  uint64_t checks = 0;
  while (!stop.stop_requested()) {
    const Result<Update> update = subscription.Wait(kUpdateTimeout);
    const Code code = update.status().code();
    // Writers keep count of outages.
    if (code == Code::kDeadlineExceeded || code == Code::kUnavailable) continue;
    if (!update.ok()) {
      tally.AddError(absl::UnknownError("a gateway failed: " + update.status().message()));
      return;
    }
    // A restore has no frame, and followed watches end for as long as their writer is cut off.
    if (tally.Now() < next_check || !update->frame() || subscription.in_flight() > 0 ||
        !std::ranges::all_of(watches, &Watch::active)) {
      continue;
    }
    next_check = tally.Now() + kGatewayCheckPause;
    scene->MoveTo(*update->frame());
    Findings findings;
    CheckWatches(*scene, watches, checks++, findings);
    tally.Add(findings, Role::kGateway);
  }
}

void Fleet::Stop() {
  for (std::jthread& thread : threads_) thread.request_stop();
  threads_.clear();
}

absl::Status Fleet::DeleteWorlds() {
  // A World that is open would bring its world back after a restart.
  gateways_.clear();
  writers_.clear();
  const Client client(address_, options_);
  for (const std::string& name : world_names_) {
    const Status status = client.DeleteWorld(name);
    if (!status.ok() && status.code() != Code::kNotFound) return FromSdk(status);
  }
  return absl::OkStatus();
}

}  // namespace ambit::cli::loadtest
