"""What every package may use: array types, limits, progress, threads and the JIT policy."""
