#pragma once

#include <array>
#include <cstddef>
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
  // The world must exist.
  SdkWatchSubject(Client client, std::string world);
  ~SdkWatchSubject() override;

  Report Tick(size_t stream, const oracle::Writes& writes,
              const oracle::WatchChanges& changes) override;
  std::vector<Report> Read(size_t subscriber, const oracle::WatchChanges& changes) override;
  void HangUp(size_t party) override;
  std::string Name() const override { return "the SDK"; }
  bool IsDirect() const override { return false; }

 private:
  class Party;

  Party& Connect(size_t party);

  const Client client_;
  const std::string world_;
  std::array<std::unique_ptr<Party>, kParties> parties_;
};

}  // namespace ambit::test
