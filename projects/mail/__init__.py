"""Optional mail. See docs/sign-in.md."""
