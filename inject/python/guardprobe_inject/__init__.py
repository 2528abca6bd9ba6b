"""Python source in, defects out."""
