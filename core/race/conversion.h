// The answers to Project and Locate, whose rows are not entities. A long batch is shared among the
// job's threads.
#pragma once

#include "core/query/answers/answer_writer.h"
#include "core/query/job.h"
#include "core/track/track.h"

namespace ambit::core {

// Each writes the query's only question.
void Convert(const Job& job, const Track& track, const Project& project, AnswerWriter& writer);
void Convert(const Job& job, const Track& track, const Locate& locate, AnswerWriter& writer);

}  // namespace ambit::core
