#pragma once

#include <array>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace ambit::cli {

// --column NAME=HEADER. It applies to each file that has HEADER, and whose kind has NAME.
struct ColumnMapping {
  std::string name;
  std::string header;
  bool used = false;
};

// What the files of one command share: how to read them, and what reading has found so far.
struct FileContext {
  std::vector<ColumnMapping> mappings = {};

  // The coordinates that tracks and points take from a file that has others than x and y. If it is
  // unset, the first such file that leaves no doubt sets it.
  std::optional<std::array<int, 2>> ground = {};
  // Whether the world has no axis but its ground, so that a file's x and z can only be that ground.
  bool flat = true;

  // From edge to edge, for a track whose file gives no widths.
  std::optional<double> width = {};
  bool width_used = false;

  // The unit of every length, and the first column that named it. Empty until one does.
  std::string unit = {};
  std::string unit_column = {};

  // The columns of the latest file that were not read, as its header has them.
  std::vector<std::string> unread = {};

  // Is told now and then what fraction of a file is read, from 0 to 1.
  std::function<void(double)> progress = {};
};

}  // namespace ambit::cli
