"""A model as an assistant. Its labels are no votes, and no assessor is shown one."""
