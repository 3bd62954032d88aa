"""Read a project without running it, and find each use that it makes of the libraries."""
