// Passes propose; the reducer batches, halves and judges.
#pragma once

#include "harness/reducer/draft.h"

namespace spvhunt {

// One module of the subject, to propose edits from.
struct View {
  View(const Subject& of, uint32_t index)
      : subject(of),
        shader(index),
        all(of.test.shaders[index].module.instructions),
        trace(of.outcome.traces[index]),
        outline(of.test.shaders[index].module),
        types(outline.module()) {}

  const Subject& subject;
  uint32_t shader;
  const Instructions& all;
  const ModuleTrace& trace;
  Outline outline;
  TypeTable types;

  // Null for what is no value.
  Type type_of(Id id) const { return types[outline.type_id_of(id)]; }
  // Null when it never ran.
  const SeenValue* seen(Id id) const {
    const auto found = trace.values.find(id);
    return found == trace.values.end() ? nullptr : &found->second;
  }
};

// It must not refer to the View, which it outlives.
using Edit = std::function<void(Draft&)>;
using Edits = std::vector<Edit>;

// Dispatches, resources and the rest of the case.
Edits fewer_preludes(const View& view);
Edits fewer_steps(const View& view);
Edits fewer_passes(const View& view);
Edits fewer_invocations(const View& view);
Edits compact_buffers(const View& view);
Edits simpler_inputs(const View& view);

// Images and fixed state.
Edits plainer_state(const View& view);
Edits earlier_recreations(const View& view);
Edits smaller_images(const View& view);
Edits plainer_formats(const View& view);
Edits blank_texels(const View& view);
Edits fewer_image_operands(const View& view);

// Graphics pipelines.
Edits fewer_stages(const View& view);
Edits plainer_position(const View& view);
Edits plainer_tessellation(const View& view);
Edits fewer_outputs(const View& view);
Edits fewer_attachments(const View& view);
Edits fewer_attributes(const View& view);
Edits smaller_draws(const View& view);
Edits shorter_vertex_buffers(const View& view);

// Values and memory.
Edits one_wrong_store(const View& view);
Edits values_without_outputs(const View& view);
Edits fewer_effects(const View& view);
Edits no_dead_code(const View& view);
Edits cut_to_known_values(const View& view);
Edits values_to_constants(const View& view);
Edits forward_equal_values(const View& view);
Edits bypass_instructions(const View& view);
Edits reuse_earlier_values(const View& view);
Edits scalars_for_vectors(const View& view);
Edits narrower_stores(const View& view);
Edits simpler_constants(const View& view);

// Atomics and subgroups.
Edits plainer_parallel_operations(const View& view);
Edits no_subgroup_numbers(const View& view);
Edits plainer_memory_model(const View& view);
Edits plainer_capabilities(const View& view);

// Control flow.
Edits keep_branch_taken(const View& view);
Edits skip_constructs(const View& view);
Edits keep_one_arm(const View& view);
Edits unwrap_loops(const View& view);
Edits join_blocks(const View& view);

// Calls.
Edits inline_calls(const View& view);
Edits shorter_signatures(const View& view);

// Declarations.
Edits plainer_types(const View& view);
Edits fewer_members(const View& view);
Edits fewer_passed_members(const View& view);
Edits fewer_trimmings(const View& view);
Edits fewer_entry_points(const View& view);
Edits no_remarks(const View& view);
Edits less_specialization(const View& view);

// It leaves the size of subgroups to the device, and has a module that could tell.
bool sees_free_subgroups(const Case& test);

Case renumbered(Case test);
// Renumbers the ids and names them after what they are.
Case with_readable_names(Case test);

}  // namespace spvhunt
