"""What builds the site. None of this is installed with the package."""
