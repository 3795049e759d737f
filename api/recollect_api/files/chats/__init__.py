"""The exports of chat services, and the captions of meetings."""
