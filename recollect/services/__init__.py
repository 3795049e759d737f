"""What a door calls. Each service takes the process's runtime and the caller's access."""
