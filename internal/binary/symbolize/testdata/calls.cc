volatile int sink;
#define FUNCTION inline __attribute__((INLINING))
namespace { FUNCTION void hidden(const long n, const char *p) { sink = n + *p; } }
namespace grid { struct Cell { FUNCTION Cell(int n) { sink = n; } }; }
static FUNCTION void local(const grid::Cell &, unsigned long n) { sink = n + 7; }
int main(int argc, char **argv) {
  hidden(argc, *argv);
  local(grid::Cell(argc), argc);
  [](int n) __attribute__((INLINING)) { sink = n + 9; }(argc);
}
