"""Web pages, and the HTML that mail and Word documents are read through."""
