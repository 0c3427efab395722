#pragma once

#include "core/query/filters/lookup.h"
#include "core/query/question.h"
#include "core/schema/region.h"

namespace ambit::core {

// Adds to a key all that decides what a region selects in one question. An anchor counts only for
// what is read from it, so that a whole team's questions about its own group have one key.
void AddRegion(const Region& region, const LookupContext& context, Question question, SetKey& key);

}  // namespace ambit::core
