// The arguments of each shape in an expression: what stands between its parentheses.
#pragma once

#include "core/region/region.h"
#include "core/text/expression_scanner.h"

namespace ambit::core {

// A mistake goes to the scanner, with the position of the argument at fault.
Region TakeSphere(ExpressionScanner& scanner, Match match);
Region TakeBox(ExpressionScanner& scanner, Match match);
Region TakeCone(ExpressionScanner& scanner, Match match);
Region TakeCapsule(ExpressionScanner& scanner, Match match);
Region TakeOrientedBox(ExpressionScanner& scanner, Match match);
Region TakeCircle(ExpressionScanner& scanner, Match match);
Region TakeSector(ExpressionScanner& scanner, Match match);
Region TakePolygon(ExpressionScanner& scanner, Match match);

}  // namespace ambit::core
