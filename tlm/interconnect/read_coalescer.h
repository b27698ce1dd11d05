// Lets a cluster's reads of the same sectors share one trip into their slice.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "tlm/core/line_map.h"
#include "tlm/core/packet.h"

namespace heddle::model {

/// Timing contract. A plain read leads from when it leaves for its slice until that responds. Meanwhile, reads of the
/// same sectors from its cluster's other ports follow it, one from each, up to interconnect.merged_reads in all. A
/// table holds the latest leader at each of kPlaces hashes of a line.
class ReadCoalescer {
 public:
  struct Reader {
    uint32_t tag = 0;
    uint16_t sm = 0;
    uint16_t port = 0;
  };

  ReadCoalescer(unsigned tables, unsigned merged_reads)
      : most_followers_(merged_reads - 1), leaders_(most_followers_ != 0 ? size_t{tables} * kPlaces : 0) {}

  [[nodiscard]] bool concerns(const Packet& packet) const {
    return most_followers_ != 0 && packet.kind == AccessKind::kRead && packet.returns_data && !packet.strong;
  }

  void prefetch_for(const Packet& read, unsigned table) { prefetch(&leader_at(read, table)); }

  /// Whether a read follows another. If not, it must go to its slice now.
  [[nodiscard]] bool absorbs(const Packet& read, unsigned table, uint16_t port) {
    Leader& leader = leader_at(read, table);
    const Reader reader{read.tag, read.sm, port};
    if (leader.sectors_of_line != sectors_of_line(read)) {
      leader = {sectors_of_line(read), reader};
      return false;
    }
    if (leader.reader.port == port) return false;
    Followers& group = groups_[name_of(leader.reader.sm, leader.reader.tag)];
    if (std::ranges::count(group.all(), port, &Reader::port) != 0) return false;
    group.readers.at(group.count++) = reader;
    if (group.count == most_followers_) leader = {};
    return true;
  }

  [[nodiscard]] std::span<const Reader> followers_of(const Packet& response) {
    const Followers* const group = groups_.find(name_of(response.sm, response.tag));
    return group != nullptr ? group->all() : std::span<const Reader>();
  }

  /// Once a response has been taken, for its followers too.
  void forget(const Packet& response, unsigned table, bool followed) {
    Leader& leader = leader_at(response, table);
    if (leader.reader.sm == response.sm && leader.reader.tag == response.tag) leader = {};
    if (followed) groups_.erase(name_of(response.sm, response.tag));
  }

 private:
  static constexpr unsigned kPlaces = 256;

  struct Leader {
    uint64_t sectors_of_line = 0;  ///< 0 if there is none.
    Reader reader;
  };
  struct Followers {
    std::array<Reader, 7> readers{};
    unsigned count = 0;

    [[nodiscard]] std::span<const Reader> all() const { return {readers.data(), count}; }
  };

  static uint64_t sectors_of_line(const Packet& read) { return read.line << 4 | read.sectors; }
  static uint64_t name_of(uint16_t sm, uint32_t tag) { return uint64_t{tag} << 16 | sm; }
  Leader& leader_at(const Packet& read, unsigned table) {
    return leaders_[size_t{table} * kPlaces + (sectors_of_line(read) * 0x9e3779b97f4a7c15 >> 32) % kPlaces];
  }

  unsigned most_followers_;
  std::vector<Leader> leaders_;
  LineMap<Followers> groups_;  ///< By their leader's name.
};

}  // namespace heddle::model
