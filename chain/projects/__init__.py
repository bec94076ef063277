"""Reading a project as its own build tool does."""
