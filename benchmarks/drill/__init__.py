"""The fault drill. See docs/drill.md."""
