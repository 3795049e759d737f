"""What one process holds to serve requests and run jobs."""
