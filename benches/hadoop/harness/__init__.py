"""Runs cases through the real Hadoop and through schedlab, and compares their decisions."""
