#include "tests/harness/race_fixture.h"

#include <algorithm>
#include <cstddef>
#include <stdexcept>
#include <utility>

#include "tests/generators/track_shapes.h"

namespace ambit::test::race {

Reals Flat(const Path& path) {
  Reals values;
  for (const Spot point : path) values.insert(values.end(), {point.x, point.y});
  return values;
}

Ids Answer::ids() const {
  Ids ids;
  for (const Row& row : rows) ids.push_back(row.id);
  return ids;
}

RaceFixture::RaceFixture(const SubjectMaker& make, const std::vector<Track>& tracks,
                         const oracle::Settings& settings)
    : subject_(make(settings)), dimensions_(settings.dimensions) {
  Run({.tracks = tracks});
}

Reply RaceFixture::Run(const Tick& tick) {
  Reply reply = Try(tick);
  if (!reply.error.empty()) throw std::runtime_error("refused: " + reply.error);
  return reply;
}

Row RaceFixture::AskRow(const Query& query) {
  const Answer answer = Ask(query);
  if (answer.rows.size() == 1) return answer.rows[0];
  throw std::runtime_error(std::to_string(answer.rows.size()) + " rows, with code " +
                           std::to_string(static_cast<int>(answer.code)));
}

Ids RaceFixture::Select(const Range& range, const Ids& anchors) {
  const Answer answer = Ask({.anchors = anchors, .region = Region{range}});
  EXPECT_EQ(answer.code, Code::kOk);
  return answer.ids();
}

std::vector<Row> RaceFixture::Rows(const Project& project) {
  std::vector<Row> rows = Ask({.race = project, .fields = true}).rows;
  if (rows.size() != project.points.size()) throw std::runtime_error("not a row for each point");
  return rows;
}

Path RaceFixture::SpotsOf(const std::string& track, const Places& places) {
  Path path;
  for (const Row& row : Ask({Locate{track, places}}).rows) path.push_back(row.ground_point);
  if (path.size() != places.distances.size() + places.alongs.size()) {
    throw std::runtime_error("not a row for each place");
  }
  return path;
}

Row RaceFixture::Add(Id id, const std::string& track, const Places& place,
                     const oracle::Entity& entity) {
  Tick tick{.entities = {.upserts = {{id, entity}}}, .placings = {{track, id, place}}};
  tick.entities.upserts[0].second.position.resize(dimensions_);
  return After(tick, id);
}

Row RaceFixture::AddAt(Id id, const std::string& track, Spot point, std::optional<int32_t> lap) {
  return After(
      {.entities = {.upserts = {{id, {{point.x, point.y}}}}}, .placings = {{track, id, {}, lap}}},
      id);
}

Row RaceFixture::Teleport(Id id, Spot point) {
  return After({.entities = {.moves = {{id, {point.x, point.y}}}, .teleports = {id}}}, id);
}

Row RaceFixture::After(Tick tick, Id id) {
  tick.queries = {{.fields = true}};
  const std::vector<Row> rows = std::move(Run(tick).answers.at(0).at(0).rows);
  return rows.at(std::ranges::find(rows, id, &Row::id) - rows.begin());
}

std::vector<Row> RaceFixture::Drive(Id id, const Path& path) {
  std::vector<Row> rows;
  for (const Spot point : path) rows.push_back(Move(id, point));
  return rows;
}

::testing::AssertionResult IsNear(Spot actual, Spot expected, double tolerance) {
  if (Apart(actual, expected) <= tolerance) return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure()
         << "(" << actual.x << ", " << actual.y << ") is " << Apart(actual, expected) << " from ("
         << expected.x << ", " << expected.y << ")";
}

::testing::AssertionResult RunsForward(const std::vector<Row>& rows, double most) {
  for (size_t i = 1; i < rows.size(); ++i) {
    const double step = rows[i].along - rows[i - 1].along;
    if (step > 0 && step <= most && rows[i].distance >= rows[i - 1].distance) continue;
    return ::testing::AssertionFailure() << "row " << i << " goes from " << rows[i - 1].along
                                         << " to " << rows[i].along << " at " << rows[i].offset;
  }
  return ::testing::AssertionSuccess();
}

::testing::AssertionResult RoundTrips(RaceFixture& fixture, const std::string& track,
                                      const Path& points) {
  Places places;
  for (const Row& row : fixture.Rows({track, points})) {
    places.alongs.push_back(row.along);
    places.offsets.push_back(row.offset);
  }
  const Path back = fixture.SpotsOf(track, places);
  for (size_t i = 0; i < points.size(); ++i) {
    if (::testing::AssertionResult near = IsNear(back[i], points[i], 0.01); !near) {
      return near << ", by way of along " << places.alongs[i] << ", offset " << places.offsets[i];
    }
  }
  return ::testing::AssertionSuccess();
}

}  // namespace ambit::test::race
