"""The context pager: a prompt window within a budget of tokens."""
