// The tokens of an expression, and the values that the forms take as arguments.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "core/base/checks.h"
#include "core/base/dimensions.h"

namespace ambit::core {

// Whether `token` is `word`, which is in lower case, in any letter case.
bool IsWord(std::string_view token, std::string_view word);

// A token is one of the marks ( ) , ; or text between single or double quotes, in which that quote
// is written twice, or a run of anything else but white space.
//
// The scanner keeps the first mistake, and from then on acts as if the text had ended, so a parser
// reads straight on and looks at status() once. Values read after a mistake mean nothing.
class ExpressionScanner {
 public:
  ExpressionScanner(std::string_view text, const Space& space, bool has_anchor);

  const absl::Status& status() const { return status_; }
  const Space& space() const { return space_; }
  int dimensions() const { return space_.dimensions; }

  // The next token, which is empty at the end, and its offset in the text.
  std::string_view token() const { return token_; }
  size_t position() const { return token_.data() - text_.data(); }
  std::string_view TokenAfterNext() const;
  bool AtText() const;

  // Takes the next token if it is `expected` in any letter case.
  bool Accept(std::string_view expected);
  // Takes the next token, and records a mistake unless it is `expected`. `purpose` is like "before
  // the radius".
  void Expect(std::string_view expected, std::string_view purpose);

  // Each takes a value. `name` is like "radius", and goes into the message for a bad one.
  double TakeReal(std::string_view name, Sign sign);
  uint64_t TakeUnsigned(std::string_view name);
  int64_t TakeInteger(std::string_view name, int64_t least, int64_t most);
  // Quoted, and 1 to `max_bytes` of UTF-8.
  std::string TakeText(std::string_view name, size_t max_bytes);
  // In radians, or in degrees with "deg" after it. Returns radians.
  double TakeAngle(std::string_view name);
  std::vector<double> TakePoint(std::string_view name);
  // Exactly `count` reals between commas. `rule` says why so many, like "the world has 2
  // dimensions".
  std::vector<double> TakeReals(std::string_view name, size_t count, std::string_view rule);

  // Record a mistake: at an earlier position(), or that the next token is not what was `expected`.
  void Fail(size_t position, std::string_view cause);
  void FailExpecting(std::string_view expected);
  // Records a mistake if there is no anchor for the form that starts at `position`.
  void RequireAnchor(size_t position, std::string_view form);

 private:
  void Advance() { token_ = TokenAfterNext(); }
  template <typename T, typename Parse>
  T TakeNumber(std::string_view name, Parse parse);

  std::string_view text_;
  Space space_;
  bool has_anchor_;
  std::string_view token_;
  absl::Status status_;
};

}  // namespace ambit::core
