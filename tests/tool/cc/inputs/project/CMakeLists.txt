cmake_minimum_required(VERSION 3.16)
project(search C CXX)

include(CheckCCompilerFlag)
check_c_compiler_flag(-ffunction-sections TAKES_SECTIONS)
check_c_compiler_flag(-fstack-usage TAKES_STACK_USAGE)

find_package(Threads REQUIRED)
add_library(count SHARED count.c)
target_compile_options(count PRIVATE -fexceptions)
add_executable(search main.cpp)
target_precompile_headers(search PRIVATE <stdio.h>)
target_link_libraries(search count Threads::Threads)
