// The columns that hold a point or a velocity, in every kind of file.
#pragma once

#include <array>
#include <cstddef>
#include <limits>
#include <string>
#include <vector>

#include "client/cli/csv/csv_reader.h"

namespace ambit::cli {

// The column of each axis, in order. A column that would be left over is an error of the reader's,
// since ignoring a coordinate would change every answer.
std::vector<size_t> FindPositionColumns(CsvReader& csv);
// The column of each axis, any of which may be absent. Empty if all are.
std::vector<OptionalColumn> FindVelocityColumns(CsvReader& csv, size_t dimensions);

// They have letters if there are enough, unless `numbered`.
std::vector<std::string> AxisNames(Quantity quantity, size_t dimensions, bool numbered = false);

// Reads points on the ground from `csv`, which must outlive it and receives any error. A file with
// only x and y gives the two ground axes by those names. Any other names the world's own axes.
class GroundColumns {
 public:
  explicit GroundColumns(CsvReader& csv);

  // Appends the two values of the current row.
  void Read(std::vector<double>& points);

  // After the last row. If nothing has said which axes are the ground, x and y were read: it is an
  // error if the points then rise further in z than they spread in y.
  void Finish();

 private:
  struct Range {
    void Add(double value);
    double size() const { return high > low ? high - low : 0; }

    double low = std::numeric_limits<double>::infinity();
    double high = -std::numeric_limits<double>::infinity();
  };

  CsvReader& csv_;
  size_t header_line_;
  std::array<size_t, 2> columns_ = {};
  OptionalColumn assumed_height_;
  Range seconds_;
  Range heights_;
};

}  // namespace ambit::cli
