wayfield_add_module(processing framework)

target_link_libraries(processing_framework
  PUBLIC
    processing_execution
    processing_input
    processing_output
    processing_parameters
    processing_support
)

target_sources(processing_framework
  PRIVATE
    algorithm_adapter.cpp
    run_context.cpp
  PUBLIC FILE_SET HEADERS FILES
    algorithm_adapter.h
    algorithm_descriptor.h
    run_context.h
)
