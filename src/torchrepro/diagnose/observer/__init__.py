"""The half of `diagnose -- COMMAND` that lives in the user's processes: Python 3.7, the standard library and torch.

It builds on the recorder of `compare`. `hooks` wraps torch, the other modules each watch one part of a training, and
all of them fill in one `facts.Facts`. Nothing here judges: that is left to `diagnose/symptoms/`, on the host.
"""
