// Running core work without the GIL, with Ctrl-C and a progress callback.
#pragma once

#include <pybind11/pybind11.h>

#include "outskirts/base/context.hpp"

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

 private:
  template <class Work>
  void with_gil(Work work);

  PyThreadState* state_;
};

// Calls `work(context)`, which must not touch Python objects.
template <class Work>
auto released(const Run& run, Work work) {
  const auto& [threads, progress] = run;
  ReleasedGil gil;
  Context context(threads, gil.hooks(progress.ptr()));
  const PacedBy paced(&context);
  if constexpr (std::is_void_v<decltype(work(context))>) {
    work(context);
    context.throw_if_hook_threw();
  } else {
    auto result = work(context);
    context.throw_if_hook_threw();
    return result;
  }
}

}  // namespace outskirts::bindings
