// Lists a struct's fields once, for everything that walks them: files, workers and digests.
#pragma once

#include <span>
#include <string_view>
#include <type_traits>

// Gives visit_fields(value, visit), which calls visit("a, b", value.a, value.b). The structured
// binding makes a new field a compile error until it is listed. In a case, the names are the keys.
#define SPVHUNT_FIELDS(Type, ...)                            \
  template <class Self, class Visit>                         \
    requires std::is_same_v<std::remove_const_t<Self>, Type> \
  void visit_fields(Self& self, const Visit& visit) {        \
    auto& [__VA_ARGS__] = self;                              \
    visit(#__VA_ARGS__, __VA_ARGS__);                        \
  }

// Gives enumerant_names(value): how a case spells each value of an enumeration, from zero on.
#define SPVHUNT_NAMES(Enum, ...)                                   \
  inline std::span<const std::string_view> enumerant_names(Enum) { \
    static constexpr std::string_view names[] = {__VA_ARGS__};     \
    return names;                                                  \
  }

namespace spvhunt {

// Only its call is ever named.
struct AnyFieldVisitor {
  void operator()(const auto&...) const {}
};

template <class T>
concept HasFields = requires(T& value) { visit_fields(value, AnyFieldVisitor()); };

template <class T>
concept HasNames = requires(T value) { enumerant_names(value); };

template <HasNames Enum>
std::string_view spelling(Enum value) {
  return enumerant_names(value)[static_cast<size_t>(value)];
}

}  // namespace spvhunt
