"""Mail, one message or a mailbox at a time."""
