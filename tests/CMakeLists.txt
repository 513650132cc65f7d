option(GRAZE_ORACLE "Build the test that compares graze with CGAL" OFF)

add_subdirectory(c)
