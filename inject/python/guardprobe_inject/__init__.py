"""Python source in, defects out. Sources travel as base64, since they need not be UTF-8."""
