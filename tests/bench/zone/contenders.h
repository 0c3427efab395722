// The contenders in the zone cases. Each takes in frame 0 when it is made. `zone` must outlive it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "tests/bench/contender.h"
#include "tests/bench/options.h"
#include "tests/bench/pairs/pair_list.h"
#include "tests/bench/watch/contenders.h"
#include "tests/bench/zone/zone.h"

namespace ambit::bench {

using MakeZoneContender = std::unique_ptr<Contender>(const Zone& zone, const Options& options);

MakeZoneContender MakeZoneAmbit;
MakeZoneContender MakeZoneAmbitGrpc;
MakeZoneContender MakeZoneAmbitWithoutRecovery;
MakeZoneContender MakeZoneGrid;

// Reads and digests the replies of the core, or of the SDK. `Self` has events(), due(), queries(),
// and answers(query), which throws if that query failed.
template <typename Self>
class ZoneReader : public Contender {
 public:
  uint64_t ReadAnswers() const override {
    const auto& due = self().due();
    uint64_t sum =
        SumOfEvents(self().events()) + SumOf(due.keys) + SumOf(due.counts) + SumOf(due.ids);
    for (size_t i = 0; i < self().queries(); ++i) sum += SumOfAnswers(self().answers(i));
    return sum;
  }

  std::vector<Digest> Digests() const override {
    if (zone_.question() == ZoneQuestion::kViews) {
      const size_t keys = zone_.watch_key_bound();
      std::vector<Digest> digests = DigestsOfEvents(self().events(), keys);
      if (zone_.budgeted()) digests.resize(2 * keys);
      const auto& due = self().due();
      for (size_t i = 0, row = 0; i < due.keys.size(); row += due.counts[i++]) {
        const auto ids = std::span(due.ids).subspan(row, due.counts[i]);
        digests.at(keys + due.keys[i]) = Digest::Of(std::vector<uint32_t>(ids.begin(), ids.end()));
      }
      return digests;
    }
    if (zone_.question() == ZoneQuestion::kPairs) {
      const auto answer = self().answers(0)[0];
      return PairList(answer.ids, answer.other_ids).Digests();
    }
    std::vector<Digest> digests;
    for (size_t i = 0; i < self().queries(); ++i) {
      const std::vector<Digest> more = DigestsOf(self().answers(i));
      digests.insert(digests.end(), more.begin(), more.end());
    }
    return digests;
  }

 protected:
  const Zone& zone() const { return zone_; }

 private:
  friend Self;

  explicit ZoneReader(const Zone& zone) : zone_(zone) {}
  const Self& self() const { return static_cast<const Self&>(*this); }

  const Zone& zone_;
};

}  // namespace ambit::bench
