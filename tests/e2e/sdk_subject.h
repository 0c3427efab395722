#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "ambit/client.h"
#include "tests/harness/subject.h"

namespace ambit::test {

// A world on a server, reached through the C++ SDK.
class SdkSubject : public Subject {
 public:
  SdkSubject(World world, std::string name, double stretch)
      : world_(std::move(world)), name_(std::move(name)), stretch_(stretch) {}

  ObservedTick Run(const oracle::Writes& writes,
                   const std::vector<oracle::Query>& queries) override;
  std::string Name() const override { return name_; }
  double Stretch() const override { return stretch_; }

 private:
  Result<QueryTicket> Ask(const oracle::Query& query);

  World world_;
  Tick tick_ = world_.NewTick();  // Reused, as a game would, so that anything stale in it shows.
  const std::string name_;
  const double stretch_;
  // By standing key. Each keeps the question that it was first asked.
  std::map<uint64_t, ContactTracker> trackers_;
};

// Makes a call for each write, in order. Returns the first error.
Status AddWrites(const oracle::Writes& writes, Tick& tick);

}  // namespace ambit::test
