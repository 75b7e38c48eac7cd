#include <algorithm>
#include <cstdio>
#include <vector>

static volatile int sink;

struct Grid {
  std::vector<int> cells;
  int sum() const {
    int total = 0;
    for (int cell : cells) total += cell * sink;
    return total;
  }
};

int ENTRY() {
  Grid grid;
  for (int i = 0; i < sink; i++) grid.cells.push_back(std::max(i, grid.sum()));
  return std::printf("%d\n", grid.sum());
}
