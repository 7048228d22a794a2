"""The commands that serve every system. Each imports its heavy parts only when it is called."""
