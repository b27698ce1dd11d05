#include "testbench/core/recorder.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace heddle::testbench {

Recorder::Recorder(std::string path, abi::Model& model) : path_(std::move(path)), file_(path_) {
  if (!file_) throw std::runtime_error("cannot write " + path_);
  unsigned number = 0;
  for (const abi::Port* port = model.ports(); port->name != nullptr; ++port, ++number) {
    if (port->is_output || std::string_view(port->name) == "clk_i") continue;
    inputs_.push_back(
        {{port->name, number, port->data, 1, port->bits}, std::vector<uint32_t>(model::divide_up(port->bits, 32))});
  }
}

void Recorder::expect(const Port& port, unsigned index, uint64_t value) {
  for (unsigned first = index * port.element_bits(), left = port.element_bits(); left != 0;) {
    const unsigned bits = std::min(left, 32 - first % 32);
    const uint64_t mask = model::low_bits(bits);
    write(Step::kExpectation, port.number(), first / 32, (value & mask) << first % 32,
          static_cast<uint32_t>(mask << first % 32));
    value >>= bits;
    first += bits;
    left -= bits;
  }
}

void Recorder::edge(uint64_t cycle) {
  for (Input& input : inputs_) {
    for (unsigned word = 0; word < input.words.size(); ++word) {
      const uint32_t value = input.port.word(word);
      if (std::exchange(input.words[word], value) != value) write(Step::kInput, input.port.number(), word, value);
    }
  }
  write(Step::kEdge, 0, 0, cycle);
}

void Recorder::close() {
  if (!file_.is_open()) return;
  write(Step::kEnd, 0, 0, 0);
  file_.close();
  if (!file_) throw std::runtime_error("cannot write " + path_);
}

void Recorder::write(Step step, unsigned port, unsigned word, uint64_t value, uint32_t mask) {
  file_ << fmt::format("{:x} {:x} {:x} {:x} {:x}\n", static_cast<unsigned>(step), port, word, value, mask);
}

}  // namespace heddle::testbench
