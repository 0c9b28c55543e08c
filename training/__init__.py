"""Trains Midview's two networks on generated scenes. docs/training.md is the manual."""
