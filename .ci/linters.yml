# Pinned, because formatting and findings change between major versions.
name: wayfield-linters
channels: [conda-forge, nodefaults]
dependencies:
  - clang-tools=22
  - clangxx=22
  - shellcheck
  - ruff
  - mypy
