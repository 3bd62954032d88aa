"""Recordings of a user's training, and how two differ.

`recorder` runs in the user's processes, and `record` turns its notes into a `recording`. `differences` finds the causes
by which two recordings differ, `comparison` decides which runs to make, and `culprits` has bisect find the releases.
"""
