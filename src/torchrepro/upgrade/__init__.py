"""What an upgrade will break: the API of every release, the scan of a project, and the forecast from the corpus."""
