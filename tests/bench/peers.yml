# Peers for the benchmarks only. GRASS comes from the system.
name: wayfield-peers
channels: [conda-forge, nodefaults]
dependencies:
  - scipy
  - scikit-image
