/* Stands in for the spirv-cross command of reproduce.sh, with the library that
 * SPIRV_CROSS_LIBRARY names. It writes Vulkan GLSL 4.60, or with --version as its next option
 * what reproduce.sh wants for OpenGL, and reads no further options.
 *
 *   spirv-cross IN.spv --entry NAME --stage comp --output OUT.comp [--version N --es|--no-es] */

#include <dlfcn.h>
#include <spirv_cross_c.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SPVC(name) ((__typeof__(&spvc_##name))dlsym(library, "spvc_" #name))

static int cannot_run(const char* why) {
  fprintf(stderr, "%s\n", why);
  return 125;
}

/* Leaves out what is unused, and binds each pair of an image and a sampler as its image. */
static int combine_samplers(void* library, spvc_compiler compiler) {
  spvc_variable_id dummy;
  spvc_set used;
  const spvc_combined_image_sampler* pairs;
  size_t count;
  if (SPVC(compiler_build_dummy_sampler_for_combined_images)(compiler, &dummy) ||
      SPVC(compiler_get_active_interface_variables)(compiler, &used) ||
      SPVC(compiler_set_enabled_interface_variables)(compiler, used) ||
      SPVC(compiler_build_combined_image_samplers)(compiler) ||
      SPVC(compiler_get_combined_image_samplers)(compiler, &pairs, &count))
    return 1;
  for (size_t i = 0; i < count; ++i) {
    const unsigned unit =
        SPVC(compiler_get_decoration)(compiler, pairs[i].image_id, SpvDecorationBinding);
    SPVC(compiler_set_decoration)(compiler, pairs[i].combined_id, SpvDecorationBinding, unit);
  }
  return 0;
}

int main(int argc, char** argv) {
  const char* path = getenv("SPIRV_CROSS_LIBRARY");
  if (argc < 8 || !path) return cannot_run("See the top of spirv-cross.c for its use.");
  void* library = dlopen(path, RTLD_NOW);
  if (!library) return cannot_run(dlerror());
  FILE* in = fopen(argv[1], "rb");
  if (!in || fseek(in, 0, SEEK_END) != 0) return cannot_run("Cannot read the module.");
  const size_t count = (size_t)ftell(in) / sizeof(SpvId);
  SpvId* words = calloc(count, sizeof(SpvId));
  rewind(in);
  if (!words || fread(words, sizeof(SpvId), count, in) != count)
    return cannot_run("Cannot read the module.");

  /* In the order of SpvExecutionModel. */
  const char* const stages[] = {"vert", "tesc", "tese", "geom", "frag", "comp"};
  int model = 0;
  while (strcmp(stages[model], argv[5]) != 0)
    if (++model == 6) return cannot_run("There is no such stage.");

  const int for_gl = argc > 10 && strcmp(argv[8], "--version") == 0;
  const unsigned version = for_gl ? (unsigned)atoi(argv[9]) : 460;
  const int is_es = for_gl && strcmp(argv[10], "--es") == 0;

  spvc_context context;
  spvc_parsed_ir parsed;
  spvc_compiler compiler;
  spvc_compiler_options options;
  const char* glsl;
  SPVC(context_create)(&context);
  if (SPVC(context_parse_spirv)(context, words, count, &parsed) ||
      SPVC(context_create_compiler)(context, SPVC_BACKEND_GLSL, parsed, SPVC_CAPTURE_MODE_COPY,
                                    &compiler) ||
      SPVC(compiler_set_entry_point)(compiler, argv[3], (SpvExecutionModel)model) ||
      (for_gl && combine_samplers(library, compiler)) ||
      SPVC(compiler_create_compiler_options)(compiler, &options) ||
      SPVC(compiler_options_set_bool)(options, SPVC_COMPILER_OPTION_GLSL_VULKAN_SEMANTICS, !for_gl) ||
      SPVC(compiler_options_set_bool)(
          options, SPVC_COMPILER_OPTION_GLSL_EMIT_PUSH_CONSTANT_AS_UNIFORM_BUFFER, for_gl) ||
      SPVC(compiler_options_set_uint)(options, SPVC_COMPILER_OPTION_GLSL_VERSION, version) ||
      SPVC(compiler_options_set_bool)(options, SPVC_COMPILER_OPTION_GLSL_ES, is_es) ||
      SPVC(compiler_install_compiler_options)(compiler, options) ||
      SPVC(compiler_compile)(compiler, &glsl)) {
    fprintf(stderr, "SPIRV-Cross: %s\n", SPVC(context_get_last_error_string)(context));
    return 1;
  }
  FILE* out = fopen(argv[7], "w");
  if (!out || fputs(glsl, out) < 0 || fclose(out) != 0) return cannot_run("Cannot write the GLSL.");
  return 0;
}
