#include "bindings/gil.hpp"

#include <chrono>
#include <thread>

#include "bindings/convert.hpp"
#include "outskirts/base/errors.hpp"

namespace outskirts::bindings {
namespace {

// `work` must throw no C++ exception, so any unwinding here is CPython ending the thread.
template <class Work>
[[gnu::noinline]] void park_if_ended(Work work) {
  struct Parking {
    bool ended = true;
    ~Parking() {
      while (ended) std::this_thread::sleep_for(std::chrono::hours(1));
    }
  } parking;
  work();
  parking.ended = false;
}

}  // namespace

ReleasedGil::ReleasedGil() : state_(PyEval_SaveThread()) {}

ReleasedGil::~ReleasedGil() {
  park_if_ended([this] { PyEval_RestoreThread(state_); });
}

template <class Work>
void ReleasedGil::with_gil(Work work) {
  std::exception_ptr failure;
  park_if_ended([&] {
    PyEval_RestoreThread(state_);
    work();
    if (PyErr_Occurred()) failure = std::make_exception_ptr(pybind11::error_already_set());
    state_ = PyEval_SaveThread();
  });
  if (failure) std::rethrow_exception(failure);
}

Hooks ReleasedGil::hooks(PyObject* progress) {
  Hooks hooks;
  hooks.check_interrupt = [this] { with_gil(PyErr_CheckSignals); };
  if (progress == Py_None) return hooks;
  hooks.report_progress = [this, progress](const char* stage, double fraction) {
    bool cancelled = false;
    with_gil([&] {
      PyObject* answer = PyObject_CallFunction(progress, "sd", stage, fraction);
      cancelled = answer == Py_False;
      Py_XDECREF(answer);
    });
    if (cancelled) throw Cancelled();
  };
  return hooks;
}

Values ReleasedGil::ask(py::handle function, const std::function<py::tuple()>& arguments) {
  const PacedBy unpaced(nullptr);  // a poll would wait for the GIL, which this thread then holds
  Values values;
  std::exception_ptr failure;
  with_gil([&] {
    try {
      // No C++ object may own a reference while Python runs, in case CPython ends this thread.
      PyObject* given = arguments().release().ptr();
      PyObject* answer = PyObject_CallObject(function.ptr(), given);
      Py_DECREF(given);
      if (!answer) return;
      const Array array(py::reinterpret_steal<py::object>(answer));
      const ValueSpan found = values_of(array);
      values.assign(found.begin(), found.end());
    } catch (const std::exception&) {
      failure = std::current_exception();
    }
  });
  if (failure) std::rethrow_exception(failure);
  return values;
}

}  // namespace outskirts::bindings
