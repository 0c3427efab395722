#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "absl/status/status.h"
#include "ambit/client.h"
#include "client/cli/loadtest/load.h"
#include "client/cli/loadtest/tally.h"
#include "client/cli/loadtest/writer.h"
#include "client/cli/stop_signals.h"

namespace ambit::cli::loadtest {

// The clients of one run, with their threads and their worlds.
class Fleet {
 public:
  Fleet(Load load, std::string address, ClientOptions options);

  // Gives up with kCancelled if a signal comes.
  absl::Status SetUp(const StopSignals& signals);

  // `tally` must last until Stop() has returned.
  void Start(Tally& tally);
  // Whether every tick has been accounted for.
  bool finished() const { return clients_playing_ == 0; }
  // Waits for the ticks in flight, which is for at most the load's timeout.
  void Stop();

  // Deletes the worlds that SetUp() made, even if it failed.
  absl::Status DeleteWorlds();

 private:
  // A subscriber that follows some of a world's watches, and checks their members.
  struct Gateway {
    // Takes updates until asked to stop, or until the subscription is over.
    void Run(Tally& tally, const std::stop_token& stop);

    std::unique_ptr<Scene> scene;
    std::vector<Watch> watches;
    Subscription subscription;
  };

  absl::Status SetUpGateway(size_t number);
  void Play(std::vector<Writer>& writers, Tally& tally, const std::stop_token& stop) const;

  const Load load_;
  const std::string address_;
  const ClientOptions options_;
  std::vector<std::string> world_names_;
  std::vector<std::vector<Writer>> writers_;  // By client.
  std::vector<Gateway> gateways_;
  std::atomic<size_t> clients_playing_ = 0;
  std::vector<std::jthread> threads_;
};

}  // namespace ambit::cli::loadtest
