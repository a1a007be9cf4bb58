"""Encoders and heads, the batches that they read, and the hardware that they run on."""
