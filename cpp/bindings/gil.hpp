// Running core work without the GIL, with Ctrl-C and a progress callback.
#pragma once

#include <pybind11/pybind11.h>

#include "outskirts/base/matrix.hpp"
#include "outskirts/base/parallel.hpp"

namespace outskirts::bindings {

// From Python: (thread count or 0, progress callback or None).
using Run = std::pair<std::size_t, pybind11::object>;

// Releases the GIL for its lifetime. CPython ends a daemon thread that asks for the GIL after
// finalisation by unwinding its stack, which aborts the process when it meets a destructor; this
// guard parks such a thread instead.
class ReleasedGil {
 public:
  ReleasedGil();
  ReleasedGil(const ReleasedGil&) = delete;
  ~ReleasedGil();

  // `progress` must outlive the hooks.
  Hooks hooks(PyObject* progress);
  // Calls a Python function that returns an array of numbers, from the thread that released the
  // GIL. `arguments` runs with the GIL held.
  Values ask(pybind11::handle function, const std::function<pybind11::tuple()>& arguments);

 private:
  template <class Work>
  void with_gil(Work work);

  PyThreadState* state_;
};

// Calls `work(context)`, which must not touch Python objects, or `work(context, gil)`.
template <class Work>
auto released(const Run& run, Work work) {
  const auto& [threads, progress] = run;
  ReleasedGil gil;
  Context context(threads, gil.hooks(progress.ptr()));
  const PacedBy paced(&context);
  const Crew crew(context);
  const auto call = [&] {
    if constexpr (std::is_invocable_v<Work, Context&>) {
      return work(context);
    } else {
      return work(context, gil);
    }
  };
  if constexpr (std::is_void_v<decltype(call())>) {
    call();
    context.throw_if_hook_threw();
  } else {
    auto result = call();
    context.throw_if_hook_threw();
    return result;
  }
}

}  // namespace outskirts::bindings
