// A fitted model as named flat arrays: what pickles and saved files hold.
//
// A model lists its members once, in `fields(archive)`. After they are read back, its `restore()`
// must check every size and index, since files can be damaged, and rebuild what is derived.
// Field names, and the order of a variant's types, are part of the saved format.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "outskirts/base/errors.hpp"

namespace outskirts {

using StateArray = std::variant<std::vector<double>, std::vector<float>, std::vector<std::int64_t>,
                                std::vector<std::uint32_t>>;
using State = std::map<std::string, StateArray>;

namespace state_detail {

template <class T>
concept Scalar = std::is_arithmetic_v<T> || std::is_enum_v<T>;
template <class T>
concept Array = std::is_constructible_v<StateArray, T>;
template <class T>
concept List = !Array<T> && requires(T list) { list.emplace_back(); };
template <class T>
concept Choice = requires { std::variant_size<T>::value; };
template <class T>
using Stored = std::conditional_t<std::is_floating_point_v<T>, double, std::int64_t>;

class Writer {
 public:
  static constexpr bool kReads = false;

  Writer(State& state, std::string prefix) : state_(state), prefix_(std::move(prefix)) {}

  template <class T>
  Writer& operator()(const std::string& name, const T& value) {
    if constexpr (Scalar<T>) {
      state_[prefix_ + name] = std::vector{static_cast<Stored<T>>(value)};
    } else if constexpr (Array<T>) {
      state_[prefix_ + name] = value;
    } else if constexpr (List<T>) {
      (*this)(name, value.size());
      for (std::size_t i = 0; i < value.size(); ++i)
        (*this)(name + "." + std::to_string(i), value[i]);
    } else if constexpr (Choice<T>) {
      (*this)(name + ".kind", value.index());
      std::visit([&](const auto& chosen) { (*this)(name, chosen); }, value);
    } else {
      Writer members(state_, prefix_ + name + ".");
      const_cast<T&>(value).fields(members);
    }
    return *this;
  }

 private:
  State& state_;
  std::string prefix_;
};

class Reader {
 public:
  static constexpr bool kReads = true;

  Reader(const State& state, std::string prefix) : state_(state), prefix_(std::move(prefix)) {}

  template <class T>
  Reader& operator()(const std::string& name, T& value) {
    if constexpr (Scalar<T>) {
      const auto& stored = find<std::vector<Stored<T>>>(name);
      require(stored.size() == 1, "A stored number has the wrong size.");
      value = static_cast<T>(stored[0]);
    } else if constexpr (Array<T>) {
      value = find<T>(name);
    } else if constexpr (List<T>) {
      std::size_t count = 0;
      (*this)(name, count);
      for (std::size_t i = 0; i < count; ++i) {
        (*this)(name + "." + std::to_string(i), value.emplace_back());
      }
    } else if constexpr (Choice<T>) {
      std::size_t kind = 0;
      (*this)(name + ".kind", kind);
      choose(kind, value);
      std::visit([&](auto& chosen) { (*this)(name, chosen); }, value);
    } else {
      Reader members(state_, prefix_ + name + ".");
      value.fields(members);
      if constexpr (requires { value.restore(); }) value.restore();
    }
    return *this;
  }

 private:
  template <std::size_t kFirst = 0, class T>
  static void choose(std::size_t kind, T& value) {
    if constexpr (kFirst == std::variant_size_v<T>) {
      throw InvalidInput("A stored part is of an unknown kind.");
    } else if (kind == kFirst) {
      value.template emplace<kFirst>();
    } else {
      choose<kFirst + 1>(kind, value);
    }
  }

  template <class T>
  const T& find(const std::string& name) const {
    const auto entry = state_.find(prefix_ + name);
    const T* array = entry == state_.end() ? nullptr : std::get_if<T>(&entry->second);
    if (!array) throw InvalidInput("The field " + prefix_ + name + " is missing or mistyped.");
    return *array;
  }

  const State& state_;
  std::string prefix_;
};

}  // namespace state_detail

template <class Model>
State save_state(const Model& model) {
  State state;
  state_detail::Writer(state, "")("model", model);
  return state;
}

template <class Model>
Model load_state(const State& state) {
  Model model;
  state_detail::Reader(state, "")("model", model);
  return model;
}

}  // namespace outskirts
