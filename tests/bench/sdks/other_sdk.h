// The SDKs in other languages, whose programs time their own ticks. ../README.md has the protocol.
#pragma once

#include <cstdint>
#include <memory>

#include "tests/bench/contender.h"
#include "tests/bench/options.h"
#include "tests/bench/region/work.h"
#include "tests/bench/zone/zone.h"

namespace ambit::bench {

enum class Language : uint8_t { kC, kCsharp, kPython };

// Null if there is no command for the language, having said so. A zone must ask kViews or kNear.
std::unique_ptr<Contender> StartOtherSdk(Language language, const RegionWork& work,
                                         const Options& options);
std::unique_ptr<Contender> StartOtherSdk(Language language, const Zone& zone,
                                         const Options& options);

template <Language kLanguage, typename Work>
std::unique_ptr<Contender> MakeOtherSdk(const Work& work, const Options& options) {
  return StartOtherSdk(kLanguage, work, options);
}

}  // namespace ambit::bench
