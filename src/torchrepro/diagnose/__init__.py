"""From a pasted log, a few plain words or a run of the user's training, to the cases that explain it.

For a run, `observer` gathers facts in the user's processes, `symptoms` judges them, and `run_summary` adds the cases.
"""
