target_sources(core_tests
  PRIVATE
    coverage_planner_test.cpp
    curved_planner_test.cpp
    steering_test.cpp
)
