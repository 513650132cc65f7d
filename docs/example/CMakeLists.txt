cmake_minimum_required(VERSION 3.22)
project(drop LANGUAGES C)

find_package(graze 0.1 REQUIRED)
add_executable(drop drop.c)
target_link_libraries(drop PRIVATE graze::graze)
