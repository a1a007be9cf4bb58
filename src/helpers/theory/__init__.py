"""Worlds whose true losses are known, the bounds that should hold in them, and the verdict."""
