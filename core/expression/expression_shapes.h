// The arguments of each shape in an expression: what stands between its parentheses.
#pragma once

#include "core/expression/expression_scanner.h"
#include "core/schema/region.h"

namespace ambit::core {

// What the forms around a shape, such as center() and anchored(), say of it.
struct Manner {
  Match match = Match::kTouches;
  Placement placement = Placement::kFixed;
};

// A mistake goes to the scanner, with the position of the argument at fault.
Region TakeSphere(ExpressionScanner& scanner, Manner manner);
Region TakeBox(ExpressionScanner& scanner, Manner manner);
Region TakeCone(ExpressionScanner& scanner, Manner manner);
Region TakeCapsule(ExpressionScanner& scanner, Manner manner);
Region TakeOrientedBox(ExpressionScanner& scanner, Manner manner);
Region TakeCircle(ExpressionScanner& scanner, Manner manner);
Region TakeSector(ExpressionScanner& scanner, Manner manner);
Region TakePolygon(ExpressionScanner& scanner, Manner manner);
Region TakeAround(ExpressionScanner& scanner, Manner manner);
Region TakeTrackRange(ExpressionScanner& scanner, Manner manner);

}  // namespace ambit::core
