// The boolean grammar:
//
//   any     = all {"or" all}
//   all     = operand {"and" operand}
//   operand = "not" operand | "(" any ")" | "seen_by(" any {";" option} ")"
//           | "margin(" any ";" real ")" | form

#include "core/expression/expression.h"

#include <algorithm>
#include <cstddef>
#include <utility>

#include "absl/strings/str_cat.h"
#include "core/base/limits.h"
#include "core/expression/expression_forms.h"
#include "core/expression/expression_scanner.h"

namespace ambit::core {
namespace {

size_t CountParts(const Region& region) {
  size_t parts = 1;
  for (const Region& operand : OperandsOf(region)) parts += CountParts(operand);
  return parts;
}

class Parser {
 public:
  Parser(std::string_view text, const Space& space, bool has_anchor)
      : scanner_(text, space, has_anchor) {}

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
    if (scanner_.Accept("not")) {
      Subtree inner = Descend(start, &Parser::TakeOperand);
      return NewPart(start, Negate(std::move(inner.region)), inner.depth + 1);
    }
    if (scanner_.Accept("(")) return TakeUpTo(")", start);
    if (scanner_.Accept(kSeenByForm)) return TakeSeenBy(start);
    if (scanner_.Accept(kMarginForm)) return TakeMargin(start);
    return NewParts(start, TakeForm(scanner_));
  }

  Subtree TakeSeenBy(size_t start) {
    if (in_seen_by_) scanner_.Fail(start, "seen_by cannot be within another seen_by");
    scanner_.Expect("(", "after seen_by");
    in_seen_by_ = true;
    Subtree viewers = Descend(start, &Parser::TakeAny);
    in_seen_by_ = false;
    const size_t counted = CountParts(viewers.region);
    SeenBy seen;
    seen.operands.push_back(std::move(viewers.region));
    Region fog{std::move(seen)};
    if (scanner_.Accept(";")) {
      fog = TakeSightOptions(scanner_, std::move(fog));
    } else if (!scanner_.Accept(")")) {
      scanner_.FailExpecting(R"x("and", "or" or ")")x");
    }
    return NewParts(start, std::move(fog), counted, viewers.depth);
  }

  Subtree TakeMargin(size_t start) {
    scanner_.Expect("(", "after margin");
    Subtree inner = TakeUpTo(";", start);
    Margin margin{.margin = {scanner_.TakeReal("margin", Sign::kNonNegative)}};
    scanner_.Expect(")", "to close margin");
    margin.operands.push_back(std::move(inner.region));
    return NewPart(start, {std::move(margin)}, inner.depth + 1);
  }

  // A whole expression, and the mark that ends it.
  Subtree TakeUpTo(const char* mark, size_t start) {
    Subtree inner = Descend(start, &Parser::TakeAny);
    if (!scanner_.Accept(mark))
      scanner_.FailExpecting(absl::StrCat(R"("and", "or" or ")", mark, "\""));
    return inner;
  }

  // Depth is known only on the way out, and parentheses add none. This bounds the way in, and
  // leaves room for "not (" at every level.
  Subtree Descend(size_t start, Subtree (Parser::*take)()) {
    if (++open_ > 2 * kMaxRegionDepth) FailTooDeep(start);
    Subtree inner = (this->*take)();
    --open_;
    return inner;
  }

  Subtree NewPart(size_t start, Region region, int depth) {
    if (depth > kMaxRegionDepth) FailTooDeep(start);
    if (++parts_ > kMaxRegionParts) {
      scanner_.Fail(start, absl::StrCat("the region has more than ", kMaxRegionParts, " parts"));
    }
    return {std::move(region), depth};
  }

  // Takes new parts that each hold the next, around any `counted` ones that are `depth` deep.
  Subtree NewParts(size_t start, Region region, size_t counted = 0, int depth = 0) {
    const size_t added = CountParts(region) - counted;
    parts_ += added - 1;
    return NewPart(start, std::move(region), depth + static_cast<int>(added));
  }

  void FailTooDeep(size_t position) {
    scanner_.Fail(position,
                  absl::StrCat("the region is nested more than ", kMaxRegionDepth, " deep"));
  }

  ExpressionScanner scanner_;
  int open_ = 0;
  bool in_seen_by_ = false;
  size_t parts_ = 0;
};

}  // namespace

absl::StatusOr<Region> ParseExpression(std::string_view text, const Space& space, bool has_anchor) {
  return Parser(text, space, has_anchor).Parse();
}

}  // namespace ambit::core
