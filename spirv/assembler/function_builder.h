// Builds one function. Blocks take parameters and jumps pass arguments; those become the phis.
#pragma once

#include <absl/functional/function_ref.h>

#include <unordered_map>

#include "spirv/assembler/code.h"

namespace spvhunt {

struct Edge {
  Label target;
  Values arguments;
};

struct SwitchEdge {
  uint64_t literal;
  Edge edge;
};

class FunctionBuilder : public Code {
 public:
  // Begins the entry block.
  FunctionBuilder(Assembler& assembler, Type result, List<Type> parameters = {},
                  spv::FunctionControlMask control = spv::FunctionControlMask::MaskNone);

  Value parameter(size_t index) const;
  Pointer pointer_parameter(size_t index) const;
  // May be called at any point; the variable goes to the entry block.
  Pointer variable(Type type, Value initializer = {});

  Label block(List<Type> parameters = {});
  // Returns the block's parameters. The block before it must have ended.
  Values begin(Label label);
  bool is_open() const { return !is_terminator(instructions_.back().op); }

  // These two go right before the branch that ends a construct's header.
  void selection_merge(Label merge,
                       spv::SelectionControlMask control = spv::SelectionControlMask::MaskNone);
  // `control` is a LoopControlMask and its parameters.
  void loop_merge(Label merge, Label continue_target, List<Operand> control = {});

  void jump(const Edge& edge);
  void branch(Value condition, const Edge& if_true, const Edge& if_false);
  void switch_on(Value selector, const Edge& otherwise, List<SwitchEdge> cases);
  void leave(Value result = {});
  void unreachable();

  // Whole constructs. A body may also end its block itself, say with leave().
  void if_then(Value condition, absl::FunctionRef<void()> body);
  Values if_else(Value condition, List<Type> results, absl::FunctionRef<Values()> if_true,
                 absl::FunctionRef<Values()> if_false);
  // Runs `body(index, carried)` for index 0 to count - 1; returns the last carried values.
  Values counted_loop(Value count, const Values& initial,
                      absl::FunctionRef<Values(Value, const Values&)> body);

  // Adds the function to the module. A void function's open block returns.
  Function finish() &&;

 private:
  struct Block {
    std::vector<Type> parameters;
    // One list of (value, predecessor) pairs for each parameter.
    std::vector<Operands> incoming;
    size_t first_phi = 0;  // its position; 0 until the block begins
    Edge last_edge;        // with the predecessor as its target
  };

  Block& block_of(Label label);
  Id connect(const Edge& edge);

  Function function_;
  Label current_;
  Instructions variables_;
  std::unordered_map<Id, Block> blocks_;
};

}  // namespace spvhunt
