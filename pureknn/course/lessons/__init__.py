"""Building the package puts notebooks_txt/ in this directory: see pyproject.toml."""
