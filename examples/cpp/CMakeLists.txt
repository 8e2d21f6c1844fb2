cmake_minimum_required(VERSION 3.24)
project(find_outliers LANGUAGES CXX)

if(NOT TARGET outskirts::core)
  add_subdirectory(../.. outskirts)
endif()

add_executable(find_outliers find_outliers.cpp)
target_link_libraries(find_outliers PRIVATE outskirts::core)
