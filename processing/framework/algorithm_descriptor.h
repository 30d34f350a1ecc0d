#pragma once

#include <functional>
#include <vector>

#include "processing/execution/problem_type.h"
#include "processing/execution/stage.h"
#include "processing/parameters/parameter_types.h"

namespace wayfield {

class RunContext;

struct AlgorithmGroup {
  const char* id;
  const char* title;
};

/// The definition of one algorithm. AlgorithmAdapter adds what is common to all: ASSUME_CRS,
/// SITE_GRID, UNIT, REPORT, and the counts of skipped, repaired and altered features.
struct AlgorithmDescriptor {
  const char* id;
  const char* title;
  AlgorithmGroup group;
  const char* tags;  ///< Separated by commas.
  const char* help;
  std::vector<Parameter> parameters;
  std::vector<NumberOutput> numeric_outputs;
  std::vector<ProblemType> problems;  ///< Each has a count among the results.
  std::vector<Stage> stages = {};  ///< In order. An unlisted stage does not advance the progress.
  std::function<void(RunContext&)> execute;
  std::vector<StringOutput> string_outputs = {};
  /// True if the algorithm declares ASSUME_CRS and UNIT itself, and calls
  /// InputReader::set_main_crs().
  bool resolves_own_crs = false;
};

}  // namespace wayfield
