"""The half of the runner that lives in the environment under test: Python 3.7, standard library only.

    server   imports once, never computes
    `- supervisor   one variant, script or command at a time: watches it, cleans up after it, answers the host
       `- variant
          `- ranks

A fresh run starts at the supervisor, in an interpreter that has imported no library. On macOS every run
is fresh, and the variant is a new interpreter too. Each Python process of a
user's command enters through `startup/sitecustomize.py`.
"""
