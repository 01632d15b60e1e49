// A whole campaign in one file, for people and for CI. Neither runs any target.
#pragma once

#include "corpus/store/store.h"

namespace spvhunt {

// Each writes into the campaign's folder, and returns the file's path.
Path write_page(const Store& store);
Path write_junit(const Store& store);

}  // namespace spvhunt
