// The contenders of one kind of case.
#pragma once

#include <iostream>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tests/bench/contender.h"
#include "tests/bench/options.h"
#include "tests/bench/race.h"
#include "tests/bench/report.h"
#include "tests/bench/scene.h"

namespace ambit::bench {

template <typename Work>
struct Maker {
  std::string_view name;
  Role role;
  // Returns null if the contender cannot run on this machine, having said why.
  std::unique_ptr<Contender> (*make)(const Work& work, const Options& options);
};

// A contender that calls a server, kept from shared memory as a remote client is.
template <auto kMake, typename Work>
std::unique_ptr<Contender> OverTheWire(const Work& work, const Options& options) {
  Options remote = options;
  remote.shared_memory = false;
  return kMake(work, remote);
}

std::vector<std::string> NamesOf(const auto& makers) {
  std::vector<std::string> names;
  names.reserve(makers.size());
  for (const auto& maker : makers) names.emplace_back(maker.name);
  return names;
}

// Races those of the contenders that were chosen while `scene` moves, and prints the results.
template <typename Work>
void RunLineup(const std::string& case_name, std::span<const Maker<Work>> makers, const Work& work,
               auto& scene, const Options& options) {
  std::vector<Entrant> entrants;
  for (const Maker<Work>& maker : makers) {
    if (!options.Wants(maker.name)) continue;
    if (auto contender = maker.make(work, options)) {
      entrants.push_back({maker.name, maker.role, std::move(contender)});
    }
  }
  if (entrants.empty()) {
    std::cerr << case_name << ": skipped, since none of its contenders was chosen\n";
    return;
  }
  Report(case_name, Race(entrants, [&scene] { scene.Step(); }, options), options);
}

}  // namespace ambit::bench
