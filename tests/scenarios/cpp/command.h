// One line of a runner's input. A mistake in a scenario throws.
#pragma once

#include <charconv>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

#include "ambit/client.h"

namespace ambit::scenarios {

class Command {
 public:
  explicit Command(const std::string& line);

  // The verb, and the other tokens that have no key.
  const std::vector<std::string>& words() const { return words_; }

  bool Has(const std::string& key) const { return values_.contains(key); }
  bool IsEach(const std::string& key) const { return Has(key) && values_.at(key).each; }

  // These are empty or 0 if the key is absent.
  std::string Text(const std::string& key) const { return Has(key) ? values_.at(key).text : ""; }
  std::vector<std::string> Names(const std::string& key) const;
  std::vector<Quaternion> Orientations() const;
  template <typename T = double>
  std::vector<T> List(const std::string& key) const {
    std::vector<T> numbers;
    for (const std::string& text : Names(key)) {
      const char* end = text.data() + text.size();
      const auto result = std::from_chars(text.data(), end, numbers.emplace_back());
      if (result.ec != std::errc() || result.ptr != end) throw std::invalid_argument(text);
    }
    return numbers;
  }
  template <typename T = double>
  T One(const std::string& key) const {
    return Has(key) ? List<T>(key).at(0) : T();
  }

  // A value that questions share, or one for each.
  template <typename T = double>
  Parameter<T> Number(const std::string& key) const {
    return IsEach(key) ? Parameter<T>(Each(List<T>(key))) : Parameter<T>(One<T>(key));
  }
  PointParameter Points(const std::string& key) const;
  OrientationParameter Orientation() const;
  IdParameter Ids(const std::string& key) const;
  IdListParameter IdLists(const std::string& key, const std::string& counts_key) const;

  TrackPlace Place() const;
  // Calls `use` with a view of the places.
  auto WithPlaces(auto use) const {
    return Has("along") ? use(AtAlongs(List("along"), List("offset")))
                        : use(AtDistances(List<TrackDistance>("track_distance"), List("cross")));
  }

 private:
  struct Value {
    std::string text;
    bool each = false;
  };

  std::vector<std::string> words_;
  std::map<std::string, Value> values_;
};

}  // namespace ambit::scenarios
