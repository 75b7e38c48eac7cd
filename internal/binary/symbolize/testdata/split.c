#include <stdio.h>
void report(int n) {
  if (n < 100) return;
  puts("a"); puts("b"); puts("c"); puts("d"); puts("e"); puts("f");
  puts("g"); puts("h"); puts("i"); puts("j"); puts("k"); puts("l");
}
int main(int argc, char **argv) { report(argc); report(**argv); return 0; }
