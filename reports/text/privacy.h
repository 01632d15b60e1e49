// Keeps the user's name, the host's name and the home folder out of what is meant to be shared.
#pragma once

#include "corpus/store/finding.h"

namespace spvhunt {

// They become $USER, $HOSTNAME and $HOME wherever they stand as whole words.
std::string anonymous(std::string_view text);
// In its names, its history and its modules' debug strings.
Case anonymous(Case test);
Finding anonymous(Finding finding);

}  // namespace spvhunt
