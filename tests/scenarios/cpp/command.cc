#include "tests/scenarios/cpp/command.h"

#include <algorithm>
#include <iterator>

#include <sstream>

namespace ambit::scenarios {
namespace {

std::vector<std::string> Split(const std::string& text, char separator) {
  std::vector<std::string> pieces;
  std::istringstream stream(text);
  for (std::string piece; std::getline(stream, piece, separator);) pieces.push_back(piece);
  return pieces;
}

}  // namespace

Command::Command(const std::string& line) {
  for (const std::string& token : Split(line, '\t')) {
    const size_t equals = token.find('=');
    if (equals == std::string::npos) {
      words_.push_back(token);
    } else {
      const bool each = token.at(equals - 1) == '*';
      values_[token.substr(0, each ? equals - 1 : equals)] = {token.substr(equals + 1), each};
    }
  }
}

std::vector<std::string> Command::Names(const std::string& key) const {
  std::vector<std::string> names = Split(Text(key), ',');
  for (std::string& name : names) {
    if (name == "-") name.clear();
  }
  return names;
}

std::vector<Quaternion> Command::Orientations() const {
  const std::vector<double> q = List("orientation");
  std::vector<Quaternion> orientations;
  if (Has("headings")) {
    std::ranges::transform(q, std::back_inserter(orientations), Quaternion::FromHeading);
    return orientations;
  }
  for (size_t i = 0; i < q.size(); i += 4) {
    orientations.push_back(Quaternion::FromWxyz(q.at(i), q.at(i + 1), q.at(i + 2), q.at(i + 3)));
  }
  return orientations;
}

PointParameter Command::Points(const std::string& key) const {
  return IsEach(key) ? PointParameter(Each(List(key))) : PointParameter(List(key));
}

OrientationParameter Command::Orientation() const {
  if (!Has("orientation")) return {};
  if (IsEach("orientation")) return Each(Orientations());
  return Orientations().at(0);
}

IdParameter Command::Ids(const std::string& key) const {
  return IsEach(key) ? IdParameter(List<EntityId>(key)) : IdParameter(One<EntityId>(key));
}

IdListParameter Command::IdLists(const std::string& key, const std::string& counts_key) const {
  const std::vector<EntityId> ids = List<EntityId>(key);
  if (!Has(counts_key)) return ids;
  std::vector<std::vector<EntityId>> lists;
  size_t next = 0;
  for (const size_t count : List<size_t>(counts_key)) {
    for (lists.emplace_back(); lists.back().size() < count;) lists.back().push_back(ids.at(next++));
  }
  return Each(lists);
}

TrackPlace Command::Place() const {
  return Has("along") ? AtAlong(One("along"), One("offset"))
                      : AtDistance(One<TrackDistance>("track_distance"), One("cross"));
}

}  // namespace ambit::scenarios
