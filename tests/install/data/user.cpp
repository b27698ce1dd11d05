#include "host/api/simulator.h"

int main() { const heddle::Simulator gpu(heddle::load_config("g80")); }
