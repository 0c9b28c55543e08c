cmake_minimum_required(VERSION 3.16)
project(midview_example LANGUAGES CXX)

if(NOT TARGET midview::midview)
    find_package(midview 1.1 REQUIRED)
endif()

add_executable(in_between in_between.cpp)
target_link_libraries(in_between PRIVATE midview::midview)
