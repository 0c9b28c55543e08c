// The documents that are made from the commands' declarations, each as the text of its file.
#pragma once

#include <string>

namespace midview {

std::string manual_page();
std::string settings_page();

std::string bash_completion();
std::string zsh_completion();
std::string fish_completion();

}  // namespace midview
