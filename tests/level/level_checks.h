// Asks questions of a trial's level alone, without its entities, and holds the rows to the oracle.
#pragma once

#include <gtest/gtest.h>

#include <cstddef>
#include <vector>

#include "tests/level/level_trial.h"
#include "tests/oracle/level_questions.h"

namespace ambit::test {

// How many questions have been judged, so that a test can show that it was no empty exercise.
struct VerdictTally {
  size_t met = 0;
  size_t clear = 0;
  size_t in_doubt = 0;
};

void Extend(std::vector<double>& column, const oracle::Point& point);

// A query whose region selects no entity.
core::Query OfLevel(core::Collision collision, size_t questions = 1);

// Which obstacles one question of a query meets.
oracle::Barriers BarriersFor(const LevelTrial& trial, const oracle::Level& level,
                             const core::Query& query, size_t question);

// The spheres of an entity, or of a cast, where they lie in the world.
oracle::Body BallsOf(const oracle::Entity& entity, const oracle::Body& body);

// Each takes a query with a row for each question in every column that it gives, and with fixed
// placement. `body` is the one that the query or its anchors name.
void CheckCasts(LevelTrial& trial, const oracle::Level& level, core::Query query,
                VerdictTally& tally, const oracle::Body& body = {});
void CheckLines(LevelTrial& trial, core::Query query, VerdictTally& tally);
void CheckCourses(LevelTrial& trial, core::Query query, VerdictTally& tally,
                  const oracle::Body& body);
void CheckGround(LevelTrial& trial, const oracle::Level& level, const core::Query& query,
                 VerdictTally& tally);
void CheckContacts(LevelTrial& trial, const core::Query& query, VerdictTally& tally,
                   const oracle::Body& body);

}  // namespace ambit::test
