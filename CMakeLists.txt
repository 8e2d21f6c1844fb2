cmake_minimum_required(VERSION 3.24)
project(outskirts LANGUAGES CXX)

option(OUTSKIRTS_PYTHON "Build the Python extension" OFF)
option(OUTSKIRTS_TESTS "Build the core's tests and the C++ example" OFF)
option(OUTSKIRTS_WERROR "Treat warnings as errors" OFF)
set(OUTSKIRTS_SANITIZE "" CACHE STRING "Sanitizers to build with: address,undefined or thread")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
if(NOT CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
  message(FATAL_ERROR "outskirts needs vector extensions: build with GCC, Clang or clang-cl.")
endif()
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

find_package(Eigen3 REQUIRED NO_MODULE PATH_SUFFIXES cmeel.prefix/share/eigen3/cmake)
find_package(Threads REQUIRED)

if(OUTSKIRTS_SANITIZE)
  add_compile_options(-fsanitize=${OUTSKIRTS_SANITIZE} -fno-sanitize-recover=all -O1 -g1)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${OUTSKIRTS_SANITIZE})
endif()

# clang-cl takes GCC-style flags behind a prefix.
set(flag "$<$<BOOL:${MSVC}>:/clang:>")

function(outskirts_configure target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR}/cpp)
  set_target_properties(${target} PROPERTIES
    POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden INTERPROCEDURAL_OPTIMIZATION OFF)
  target_compile_options(${target} PRIVATE ${flag}-Wall ${flag}-Wextra ${flag}-Wshadow
    $<$<BOOL:${OUTSKIRTS_WERROR}>:${flag}-Werror>)
endfunction()

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS cpp/outskirts/*.cpp)
list(FILTER core_sources EXCLUDE REGEX "simd/kernels\\.cpp$")
add_library(outskirts_core STATIC ${core_sources})
add_library(outskirts::core ALIAS outskirts_core)
outskirts_configure(outskirts_core)
target_link_libraries(outskirts_core PUBLIC Threads::Threads PRIVATE Eigen3::Eigen)
target_compile_definitions(outskirts_core PRIVATE EIGEN_MPL2_ONLY EIGEN_DONT_PARALLELIZE)
# Distances that decide ties must round alike on every platform.
target_compile_options(outskirts_core PRIVATE ${flag}-ffp-contract=off)

function(outskirts_add_kernels name)
  set(target outskirts_kernels_${name})
  add_library(${target} OBJECT cpp/outskirts/simd/kernels.cpp)
  outskirts_configure(${target})
  target_compile_definitions(${target} PRIVATE OUTSKIRTS_KERNELS=${name})
  target_compile_options(${target} PRIVATE ${flag}-ffp-contract=fast ${flag}-fno-math-errno ${ARGN})
  target_sources(outskirts_core PRIVATE $<TARGET_OBJECTS:${target}>)
endfunction()

outskirts_add_kernels(baseline)
include(CheckCXXSymbolExists)
check_cxx_symbol_exists(__x86_64__ "" OUTSKIRTS_X86_64)
if(OUTSKIRTS_X86_64)
  outskirts_add_kernels(avx2 -mavx2 -mfma)
  outskirts_add_kernels(avx512 -mavx512f -mavx512dq -mavx512vl -mavx512bw -mfma)
endif()

if(OUTSKIRTS_PYTHON)
  find_package(Python 3.14 REQUIRED COMPONENTS Interpreter Development.Module)
  find_package(pybind11 CONFIG REQUIRED)
  file(GLOB binding_sources CONFIGURE_DEPENDS cpp/bindings/*.cpp)
  pybind11_add_module(_core NO_EXTRAS ${binding_sources})
  outskirts_configure(_core)
  # The bindings hold no loops, and compile twice as fast this way.
  target_compile_options(_core PRIVATE ${flag}-O1)
  target_link_libraries(_core PRIVATE outskirts::core)
  install(TARGETS _core DESTINATION outskirts)
endif()

if(OUTSKIRTS_TESTS)
  file(GLOB test_sources CONFIGURE_DEPENDS tests/cpp/*.cpp)
  add_executable(core_tests ${test_sources})
  outskirts_configure(core_tests)
  target_link_libraries(core_tests PRIVATE outskirts::core)
  add_subdirectory(examples/cpp)
endif()
