"""What an agent is told without asking: the brief at a start, and reminders for a prompt."""
