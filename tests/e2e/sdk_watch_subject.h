#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "ambit/client.h"
#include "tests/harness/watch_subject.h"

namespace ambit::test {

// A world's watches, reached through the C++ SDK. A report also fails if the callbacks or the
// handles disagree with its events.
class SdkWatchSubject : public WatchSubject {
 public:
  // The world must exist. `kill` kills its server and starts another.
  SdkWatchSubject(Client client, std::string world, std::function<void()> kill = nullptr);
  ~SdkWatchSubject() override;

  Report Tick(size_t stream, const oracle::Writes& writes,
              const oracle::WatchChanges& changes) override;
  void Subscribe(size_t subscriber, const oracle::Options& fields) override;
  std::vector<Report> Read(size_t subscriber, const oracle::WatchChanges& changes) override;
  void HangUp(size_t party, size_t watches) override;
  void Kill(uint64_t version, size_t watches) override;
  std::string Name() const override { return "the SDK"; }
  bool IsDirect() const override { return false; }

 private:
  class Party;

  WorldInfo AwaitWatches(size_t count) const;

  const Client client_;
  const std::string world_;
  const std::function<void()> kill_;
  uint64_t lost_versions_ = 0;  // What to add to the server's versions.
  std::array<std::unique_ptr<Party>, kParties> parties_;
};

}  // namespace ambit::test
