"""The half of `record` that lives in the user's processes: Python 3.7, the standard library and their torch.

`start` waits for torch, `hooks` and `step_hooks` wrap it, and `notes` writes down what they see. For `compare`, `track`
keeps the old run's whole tensors, and puts them into the new run.
"""
