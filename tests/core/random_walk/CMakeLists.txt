target_sources(core_tests
  PRIVATE
    habitat_test.cpp
    home_range_test.cpp
    random_walk_test.cpp
    waypoint_walk_test.cpp
)
