#include <gtest/gtest.h>

#include "oracles/worker/worker.h"

int main(int argc, char** argv) {
  // Workers are copies of the running program.
  if (argc == 2 && std::string_view(argv[1]) == "worker") spvhunt::serve();
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
