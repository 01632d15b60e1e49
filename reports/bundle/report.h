#pragma once

#include "reports/reproducers/script.h"

namespace spvhunt {

// Whether a bundle's AmberScript fails while the bug is there, or only holds the right values.
bool amber_shows_bug(const Evidence& evidence);

// report.md, with the facts that the blamed project asks for.
std::string report_text(const Evidence& evidence, const StockCommands& commands);

}  // namespace spvhunt
