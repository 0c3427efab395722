// The boolean grammar:
//
//   any     = all {"or" all}
//   all     = operand {"and" operand}
//   operand = "not" operand | "(" any ")" | form

#include "core/text/expression.h"

#include <algorithm>
#include <cstddef>
#include <utility>

#include "absl/strings/str_cat.h"
#include "core/base/limits.h"
#include "core/text/expression_forms.h"
#include "core/text/expression_scanner.h"

namespace ambit::core {
namespace {

class Parser {
 public:
  Parser(std::string_view text, int dimensions) : scanner_(text, dimensions) {}

  absl::StatusOr<Region> Parse() {
    Subtree whole = TakeAny();
    if (!scanner_.token().empty()) scanner_.FailExpecting(R"("and", "or" or the end)");
    AMBIT_RETURN_IF_ERROR(scanner_.status());
    return std::move(whole.region);
  }

 private:
  struct Subtree {
    Region region;
    int depth = 0;
  };

  Subtree TakeAny() { return TakeChain<AnyOf>("or", &Parser::TakeAll); }
  Subtree TakeAll() { return TakeChain<AllOf>("and", &Parser::TakeOperand); }

  // A chain becomes one part with many operands, so its length does not count as depth.
  template <typename Chain>
  Subtree TakeChain(std::string_view joiner, Subtree (Parser::*take_link)()) {
    const size_t start = scanner_.position();
    Subtree first = (this->*take_link)();
    if (!scanner_.Accept(joiner)) return first;
    Chain chain;
    chain.operands.push_back(std::move(first.region));
    int depth = first.depth;
    do {
      Subtree link = (this->*take_link)();
      chain.operands.push_back(std::move(link.region));
      depth = std::max(depth, link.depth);
    } while (scanner_.Accept(joiner));
    return NewPart(start, {std::move(chain)}, depth + 1);
  }

  Subtree TakeOperand() {
    const size_t start = scanner_.position();
    const bool negated = scanner_.Accept("not");
    if (!negated && !scanner_.Accept("(")) return NewPart(start, TakeForm(scanner_), 1);

    // Depth is known only on the way out, and parentheses add none. This bounds the way in, and
    // leaves room for "not (" at every level.
    if (++open_ > 2 * kMaxRegionDepth) FailTooDeep(start);
    Subtree inner = negated ? TakeOperand() : TakeAny();
    --open_;
    if (negated) return NewPart(start, Negate(std::move(inner.region)), inner.depth + 1);
    if (!scanner_.Accept(")")) scanner_.FailExpecting(R"x("and", "or" or ")")x");
    return inner;
  }

  Subtree NewPart(size_t start, Region region, int depth) {
    if (depth > kMaxRegionDepth) FailTooDeep(start);
    if (++parts_ > kMaxRegionParts) {
      scanner_.Fail(start, absl::StrCat("the region has more than ", kMaxRegionParts, " parts"));
    }
    return {std::move(region), depth};
  }

  void FailTooDeep(size_t position) {
    scanner_.Fail(position,
                  absl::StrCat("the region is nested more than ", kMaxRegionDepth, " deep"));
  }

  ExpressionScanner scanner_;
  int open_ = 0;
  size_t parts_ = 0;
};

}  // namespace

absl::StatusOr<Region> ParseExpression(std::string_view text, int dimensions) {
  return Parser(text, dimensions).Parse();
}

}  // namespace ambit::core
