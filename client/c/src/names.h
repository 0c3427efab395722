#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "ambit/c/fields.h"

namespace ambit::c {

inline ambit_text TextOf(const std::string& text) { return {text.c_str(), text.size()}; }

// A column of names, as those that differ and an index for each row. It points into the column.
struct IndexedNames {
  explicit IndexedNames(std::span<const std::string> column) {
    std::unordered_map<std::string_view, uint32_t> known;
    indexes.reserve(column.size());
    for (const std::string& name : column) {
      const auto [entry, is_new] = known.try_emplace(name, names.size());
      if (is_new) names.push_back(TextOf(name));
      indexes.push_back(entry->second);
    }
  }

  std::vector<ambit_text> names;
  std::vector<uint32_t> indexes;
};

}  // namespace ambit::c
