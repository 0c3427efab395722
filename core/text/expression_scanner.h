// The tokens of an expression, and the values that the forms take as arguments.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "core/base/checks.h"

namespace ambit::core {

// A token is one of the marks ( ) , ; or a run of anything else but white space.
//
// The scanner keeps the first mistake, and from then on acts as if the text had ended, so a parser
// reads straight on and looks at status() once. Values read after a mistake mean nothing.
class ExpressionScanner {
 public:
  ExpressionScanner(std::string_view text, int dimensions);

  const absl::Status& status() const { return status_; }

  // The next token, which is empty at the end, and its offset in the text.
  std::string_view token() const { return token_; }
  size_t position() const { return token_.data() - text_.data(); }

  // Takes the next token if it is `expected` in any letter case.
  bool Accept(std::string_view expected);
  // The same, but anything else is a mistake. `purpose` is like "before the radius".
  void Expect(std::string_view expected, std::string_view purpose);

  // Each takes a value. `name` is like "radius", and goes into the message for a bad one.
  double TakeReal(std::string_view name, Sign sign);
  uint64_t TakeUnsigned(std::string_view name);
  std::vector<double> TakePoint(std::string_view name);

  // Record a mistake: at an earlier position(), or that the next token is not what was `expected`.
  void Fail(size_t position, std::string_view cause);
  void FailExpecting(std::string_view expected);

 private:
  void Advance();
  template <typename T, typename Parse>
  T TakeNumber(std::string_view name, Parse parse);

  std::string_view text_;
  size_t dimensions_;
  std::string_view token_;
  absl::Status status_;
};

}  // namespace ambit::core
