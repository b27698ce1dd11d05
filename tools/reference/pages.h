// What is generated from declarations. Each goes to standard output.
#pragma once

#include <string_view>

namespace heddle::reference {

void print_title(std::string_view title, std::string_view sources);

void print_isa_page();
void print_decoder_package();
void print_decoder();

}  // namespace heddle::reference
