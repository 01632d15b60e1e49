// The expected values come from the SPIR-V and GLSL.std.450 specifications, not from our code:
// the generator and the interpreter would share a mistake made there.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "spirv/assembler/function_builder.h"
#include "spirv/semantics/operation.h"
#include "tests/support/shaders.h"

namespace spvhunt {
namespace {

using enum spv::Op;

constexpr int64_t min64 = INT64_MIN;
constexpr int64_t max64 = INT64_MAX;
constexpr int64_t two_32 = int64_t{1} << 32;

// Cut to its width, which is the example's unless given. Booleans are 1 bit wide.
struct Number {
  Number(int64_t number, uint32_t bits = 0) : value(number), width(bits) {}

  int64_t value;
  uint32_t width;
};

// NOLINTNEXTLINE(*Padding): the fields are in the order in which the table reads best.
struct Example {
  uint32_t width;
  std::vector<Number> operands;
  std::vector<Number> results;  // two for a pair
  Definedness state = Definedness::Defined;
};

struct Row {
  Opcode opcode;
  std::vector<Example> examples;
};

Example poison(uint32_t width, std::vector<Number> operands) {
  return {width, std::move(operands), {0}, Definedness::Poison};
}

Example undefined(uint32_t width, std::vector<Number> operands) {
  return {width, std::move(operands), {0}, Definedness::Undefined};
}

// Each pair in ascending order, equal and in descending order, with the answers to those three.
std::vector<Example> comparing(bool as_signed, bool less, bool equal, bool greater) {
  const Example ascending[] = {
      {8, {0, -1}},         {8, {127, -128}},  {16, {1, 0x8000}}, {32, {INT32_MAX, INT32_MIN}},
      {64, {max64, min64}}, {64, {1, two_32}}, {32, {-2, -1}},    {16, {255, 256}}};
  std::vector<Example> examples;
  for (size_t i = 0; i < std::size(ascending); ++i) {
    Number low = ascending[i].operands[0];
    Number high = ascending[i].operands[1];
    if (as_signed && i < 5) std::swap(low, high);  // the first five differ in their sign bit
    examples.push_back({ascending[i].width, {low, high}, {{less, 1}}});
    examples.push_back({ascending[i].width, {low, low}, {{equal, 1}}});
    examples.push_back({ascending[i].width, {high, low}, {{greater, 1}}});
  }
  return examples;
}

std::vector<Example> truth_table(int neither, int one, int both) {
  return {{1, {0, 0}, {neither}}, {1, {0, 1}, {one}}, {1, {1, 0}, {one}}, {1, {1, 1}, {both}}};
}

// clang-format off
const std::vector<Row>& table() {
  static const std::vector<Row> rows = {
    {OpIAdd, {{8, {200, 100}, {44}}, {16, {0x7fff, 1}, {0x8000}}, {32, {-1, 1}, {0}},
              {64, {0xffffffff, 1}, {two_32}}, {64, {max64, 1}, {min64}}}},
    {OpISub, {{8, {0, 1}, {255}}, {16, {0x8000, 1}, {0x7fff}}, {32, {3, 10}, {-7}},
              {64, {two_32, 1}, {0xffffffff}}, {64, {min64, 1}, {max64}}}},
    {OpIMul, {{8, {16, 17}, {16}}, {16, {-1, -1}, {1}}, {32, {0x10001, 0x10001}, {0x20001}},
              {32, {-3, 7}, {-21}}, {64, {two_32 + 1, 3}, {3 * two_32 + 3}},
              {64, {min64, -1}, {min64}}}},
    {OpSNegate, {{8, {-128}, {-128}}, {16, {1}, {0xffff}}, {32, {0}, {0}}, {32, {-5}, {5}},
                 {64, {min64}, {min64}}, {64, {two_32}, {-two_32}}}},
    {OpUDiv, {{8, {255, 2}, {127}}, {16, {0x8000, 0xffff}, {0}}, {32, {-1, 10}, {429496729}},
              {64, {-1, 2}, {max64}}, {64, {-1, two_32}, {0xffffffff}},
              undefined(8, {1, 0}), undefined(64, {0, 0})}},
    {OpSDiv, {{8, {-7, 2}, {-3}}, {16, {7, -2}, {-3}}, {32, {-7, -2}, {3}}, {8, {-127, -1}, {127}},
              {64, {min64, 2}, {min64 / 2}}, {16, {-128, -1}, {128}}, {32, {INT32_MIN, 1}, {INT32_MIN}},
              undefined(32, {1, 0}), undefined(8, {-128, -1}), undefined(16, {0x8000, -1}),
              undefined(32, {INT32_MIN, -1}), undefined(64, {min64, -1})}},
    {OpUMod, {{8, {255, 16}, {15}}, {16, {0x8000, 0xffff}, {0x8000}}, {32, {-1, 10}, {5}},
              {64, {-1, 1000}, {615}}, undefined(16, {1, 0})}},
    {OpSRem, {{8, {127, 10}, {7}}, {16, {0, 3}, {0}}, {32, {7, 8}, {7}}, {64, {max64, 1000}, {807}},
              poison(32, {-7, 2}), poison(8, {7, -2}), poison(64, {-7, -2}),
              undefined(32, {-1, 0}), undefined(8, {-128, -1}), undefined(64, {min64, -1})}},
    {OpSMod, {{8, {127, 10}, {7}}, {16, {0, 3}, {0}}, {32, {7, 8}, {7}}, {64, {max64, 1000}, {807}},
              poison(32, {-7, 2}), poison(8, {7, -2}), poison(64, {-7, -2}),
              undefined(32, {-1, 0}), undefined(8, {-128, -1}), undefined(64, {min64, -1})}},
    {OpIAddCarry, {{8, {200, 100}, {44, 1}}, {16, {0xfffe, 1}, {0xffff, 0}}, {32, {-1, 1}, {0, 1}},
                   {32, {5, 0}, {5, 0}}, {64, {-1, -1}, {-2, 1}}, {64, {max64, 1}, {min64, 0}}}},
    {OpISubBorrow, {{8, {1, 2}, {255, 1}}, {16, {5, 5}, {0, 0}}, {32, {-1, 1}, {-2, 0}},
                    {64, {0, -1}, {1, 1}}, {64, {min64, 1}, {max64, 0}}}},
    {OpUMulExtended, {{8, {255, 255}, {1, 254}}, {16, {0x8000, 4}, {0, 2}}, {32, {-1, 2}, {-2, 1}},
                      {64, {-1, -1}, {1, -2}}, {64, {two_32, two_32}, {0, 1}}}},
    {OpSMulExtended, {{8, {-1, -1}, {1, 0}}, {8, {-128, 127}, {0x80, 0xc0}},
                      {16, {0x8000, 4}, {0, -2}}, {32, {-1, 2}, {-2, -1}},
                      {64, {min64, min64}, {0, int64_t{1} << 62}}, {64, {min64, -1}, {min64, 0}}}},

    {OpNot, {{8, {0x0f}, {0xf0}}, {16, {0}, {0xffff}}, {32, {-1}, {0}}, {64, {max64}, {min64}}}},
    {OpBitwiseAnd, {{8, {0xcc, 0xaa}, {0x88}}, {32, {-1, 5}, {5}}, {64, {min64 + 3, -2}, {min64 + 2}}}},
    {OpBitwiseOr, {{8, {0xcc, 0xaa}, {0xee}}, {32, {0, 5}, {5}}, {64, {min64, max64}, {-1}}}},
    {OpBitwiseXor, {{8, {0xcc, 0xaa}, {0x66}}, {32, {5, 5}, {0}}, {64, {min64, -1}, {max64}}}},
    {OpShiftLeftLogical, {{8, {0x81, 1}, {2}}, {16, {3, {15, 64}}, {0x8000}}, {32, {-1, 0}, {-1}},
                          {64, {1, {63, 8}}, {min64}}, poison(8, {1, {8, 32}}), poison(32, {0, 32}),
                          poison(32, {1, {two_32, 64}}), poison(64, {1, {-1, 8}})}},
    {OpShiftRightLogical, {{8, {0x80, 7}, {1}}, {16, {-1, {4, 8}}, {0x0fff}}, {32, {-1, 31}, {1}},
                           {64, {-1, 1}, {max64}}, poison(16, {1, 16}), poison(64, {1, 64})}},
    {OpShiftRightArithmetic, {{8, {0x80, 7}, {-1}}, {16, {0x7fff, {14, 64}}, {1}}, {32, {-7, 1}, {-4}},
                              {64, {min64, 62}, {-2}}, poison(8, {-1, 8}), poison(32, {1, -1})}},
    {OpBitCount, {{32, {0}, {0}}, {32, {-1}, {32}}, {32, {0x80010003}, {{4, 8}}}, {32, {-2}, {{31, 64}}}}},
    {OpBitReverse, {{32, {1}, {0x80000000}}, {32, {0x12345678}, {0x1e6a2c48}}, {32, {-1}, {-1}}}},
    {OpBitFieldInsert, {{32, {0x12345678, 0xfab, 8, 8}, {0x1234ab78}}, {32, {7, 9, 0, 32}, {9}},
                        {32, {7, -1, 32, 0}, {7}}, {32, {0, 3, {31, 8}, {1, 64}}, {0x80000000}},
                        poison(32, {0, 0, 1, 32}), poison(32, {0, 0, 33, 0}), poison(32, {0, 0, 2, -1})}},
    {OpBitFieldUExtract, {{32, {0x1234ab78, 8, 8}, {0xab}}, {32, {-2, 0, 32}, {-2}}, {32, {-1, 32, 0}, {0}},
                          {32, {-1, {31, 16}, {1, 8}}, {1}}, poison(32, {0, 16, 17}),
                          poison(32, {0, {-1, 64}, {2, 64}})}},
    {OpBitFieldSExtract, {{32, {0x1234ab78, 8, 8}, {-0x55}}, {32, {0x1234ab78, 0, 8}, {0x78}},
                          {32, {-2, 0, 32}, {-2}}, {32, {-1, 5, 0}, {0}}, {32, {-1, 32, 0}, {0}},
                          {32, {2, 1, 1}, {-1}}, poison(32, {0, 32, 1}), poison(32, {0, 0, 33})}},

    {OpIEqual, comparing(false, false, true, false)},
    {OpINotEqual, comparing(false, true, false, true)},
    {OpULessThan, comparing(false, true, false, false)},
    {OpULessThanEqual, comparing(false, true, true, false)},
    {OpUGreaterThan, comparing(false, false, false, true)},
    {OpUGreaterThanEqual, comparing(false, false, true, true)},
    {OpSLessThan, comparing(true, true, false, false)},
    {OpSLessThanEqual, comparing(true, true, true, false)},
    {OpSGreaterThan, comparing(true, false, false, true)},
    {OpSGreaterThanEqual, comparing(true, false, true, true)},

    {OpLogicalNot, {{1, {0}, {1}}, {1, {1}, {0}}}},
    {OpLogicalAnd, truth_table(0, 0, 1)},
    {OpLogicalOr, truth_table(0, 1, 1)},
    {OpLogicalEqual, truth_table(1, 0, 1)},
    {OpLogicalNotEqual, truth_table(0, 1, 0)},

    {OpUConvert, {{8, {-1}, {{255, 32}}}, {32, {-1}, {{0xffffffff, 64}}}, {16, {0x1280}, {{0x80, 8}}},
                  {64, {two_32 + 5}, {{5, 16}}}}},
    {OpSConvert, {{8, {0x80}, {{-128, 32}}}, {8, {127}, {{127, 16}}}, {32, {-1}, {{-1, 64}}},
                  {16, {0x8001}, {{1, 8}}}, {64, {0x180000000}, {{INT32_MIN, 32}}}}},

    {GLSLstd450SAbs, {{8, {-128}, {-128}}, {16, {-5}, {5}}, {32, {7}, {7}}, {64, {-max64}, {max64}},
                      {64, {min64}, {min64}}}},
    {GLSLstd450SSign, {{8, {0x80}, {-1}}, {16, {0}, {0}}, {32, {9}, {1}}, {64, {two_32}, {1}},
                       {64, {min64}, {-1}}}},
    {GLSLstd450UMin, {{8, {-1, 1}, {1}}, {32, {2, 3}, {2}}, {64, {min64, max64}, {max64}}}},
    {GLSLstd450UMax, {{8, {-1, 1}, {-1}}, {32, {2, 3}, {3}}, {64, {min64, max64}, {min64}}}},
    {GLSLstd450SMin, {{8, {-1, 1}, {-1}}, {32, {3, 2}, {2}}, {64, {min64, max64}, {min64}}}},
    {GLSLstd450SMax, {{8, {-1, 1}, {1}}, {32, {3, 2}, {3}}, {64, {min64, max64}, {max64}}}},
    {GLSLstd450UClamp, {{8, {-1, 1, 9}, {9}}, {16, {0, 1, -1}, {1}}, {32, {5, 1, 9}, {5}},
                        {64, {0, 4, 4}, {4}}, poison(8, {0, -1, 1}), poison(64, {0, 2, 1})}},
    {GLSLstd450SClamp, {{8, {-1, 1, 9}, {1}}, {16, {9, -3, -1}, {-1}}, {32, {0, -1, 1}, {0}},
                        {64, {min64, 4, 4}, {4}}, poison(8, {0, 1, -1}), poison(64, {0, 2, 1})}},
    {GLSLstd450FindILsb, {{32, {0}, {-1}}, {32, {1}, {0}}, {32, {12}, {2}}, {32, {INT32_MIN}, {31}}}},
    {GLSLstd450FindUMsb, {{32, {0}, {-1}}, {32, {1}, {0}}, {32, {12}, {3}}, {32, {-1}, {31}}}},
    {GLSLstd450FindSMsb, {{32, {0}, {-1}}, {32, {-1}, {-1}}, {32, {12}, {3}}, {32, {-2}, {0}},
                          {32, {-16}, {3}}, {32, {INT32_MIN}, {30}}, {32, {INT32_MAX}, {30}}}},
  };
  return rows;
}
// clang-format on

bool is_among(Opcode opcode, std::initializer_list<Opcode> list) { return contains(list, opcode); }

// The opcode alone decides how bits are read, so no form may change a result.
struct Form {
  Signedness signedness;
  uint32_t components;
};

// Stores each result to a buffer of its own; of a vector, the last component.
Case case_for(Opcode opcode, const Example& example, Form form) {
  Assembler assembler(Version::V1_3);
  FunctionBuilder code(assembler, assembler.void_type());
  const auto type_of = [&](Number number, Signedness signedness, uint32_t components) {
    const uint32_t width = number.width != 0 ? number.width : example.width;
    return assembler.vector(width == 1 ? assembler.boolean() : assembler.integer(width, signedness),
                            components);
  };
  const bool is_field =
      is_among(opcode, {OpBitFieldInsert, OpBitFieldUExtract, OpBitFieldSExtract});
  Values operands;
  for (const Number& number : example.operands) {
    const bool is_scalar = is_field && operands.size() + 2 >= example.operands.size();
    const Type type = type_of(number, form.signedness, is_scalar ? 1 : form.components);
    operands.push_back(assembler.constant(type, static_cast<uint64_t>(number.value)));
  }
  const Signedness sign = opcode == OpUConvert ? Signedness::Unsigned : form.signedness;
  const Type type = type_of(example.results[0], sign, form.components);
  const bool is_pair = example.results.size() == 2;
  const Value result =
      code.apply(opcode, is_pair ? assembler.structure({type, type}) : type, operands);

  for (uint32_t i = 0; i < example.results.size(); ++i) {
    Value part = is_pair ? code.extract(result, {i}) : result;
    if (type->is_vector()) part = code.extract(part, {form.components - 1});
    if (type->is_boolean()) part = code.select(part, assembler.u32(1), assembler.u32(0));
    const Pointer output = assembler.storage_buffer({0, i}, {part.type}, Access::ReadWrite);
    code.store(code.access(output, {0U}), part);
  }
  assembler.compute_entry(std::move(code).finish(), "main", {});
  return make_case(std::move(assembler).finish(), {untouched, untouched}, 2);
}

void check(Opcode opcode, const Example& example, Form form) {
  const Outcome outcome = interpret(case_for(opcode, example, form));
  ASSERT_EQ(outcome.status,
            example.state == Definedness::Undefined ? Status::Undefined : Status::Defined);
  ASSERT_EQ(outcome.stored_poison(), example.state == Definedness::Poison);
  if (example.state != Definedness::Defined) return;
  for (size_t i = 0; i < example.results.size(); ++i) {
    const Number expected = example.results[i];
    const uint64_t mask = low_bits(expected.width != 0 ? expected.width : example.width);
    const Words words = to_words(outcome.buffers[i].bytes);
    EXPECT_EQ((uint64_t{words[1]} << 32 | words[0]) & mask,
              static_cast<uint64_t>(expected.value) & mask);
  }
}

TEST(Semantics, EveryOperationHasExamples) {
  for (const Operation* operation : all_operations()) {
    SCOPED_TRACE(name_of(operation->opcode));
    const auto row = std::ranges::find(table(), operation->opcode, &Row::opcode);
    ASSERT_TRUE(row != table().end());
    const auto defined = std::ranges::count(row->examples, Definedness::Defined, &Example::state);
    EXPECT_GT(defined, 0);
    EXPECT_EQ(defined == std::ssize(row->examples), operation->domain == Domain::Total);
  }
}

TEST(Semantics, ResultsAreThoseOfTheSpecification) {
  for (const auto& [opcode, examples] : table()) {
    const bool unsigned_only =
        is_among(opcode, {OpUDiv, OpUMod, OpIAddCarry, OpISubBorrow, OpUMulExtended});
    for (size_t i = 0; i < examples.size(); ++i)
      for (const Signedness signedness : {Signedness::Unsigned, Signedness::Signed})
        for (const uint32_t components : {1U, 3U}) {
          if (unsigned_only && signedness == Signedness::Signed) continue;
          SCOPED_TRACE(fmt::format("{}, example {}, signedness {}, {} components", name_of(opcode),
                                   i, word(signedness), components));
          check(opcode, examples[i], {signedness, components});
        }
  }
}

}  // namespace
}  // namespace spvhunt
