#pragma once

#include <cstdint>
#include <optional>

#include "absl/status/status.h"
#include "ambit/query.h"
#include "client/cli/command.h"

namespace ambit::cli {

// The flags that say when a question is asked.
class MomentFlags {
 public:
  void AddTo(Usage& usage);
  absl::Status Check() const;

  // Returns `query`, asked at the moment that the flags give.
  Query Apply(Query query) const;

 private:
  std::optional<uint64_t> version_;
  std::optional<uint64_t> frame_;
  std::optional<double> time_;
  std::optional<double> ahead_;
};

}  // namespace ambit::cli
