// A graph whose degrees and popularity both have long tails, in compressed rows.
#pragma once

#include "common.h"

struct Graph {
  std::vector<int> starts{0};
  std::vector<int> targets;

  Graph(int nodes, int usual_degree, uint64_t seed) {
    Random random{seed};
    for (int node = 0; node < nodes; ++node) {
      const int degree = 1 + random.next() % usual_degree * (random.next() % 64 == 0 ? 12 : 1);
      for (int edge = 0; edge < degree; ++edge) {
        const uint32_t span = nodes >> random.next() % 6;
        targets.push_back(random.next() % span);
      }
      starts.push_back(targets.size());
    }
  }
};
