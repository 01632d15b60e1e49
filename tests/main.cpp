#include <gtest/gtest.h>

#include "oracles/worker/worker.h"

int main(int argc, char** argv) {
  spvhunt::serve_if_worker(argc, argv);
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
