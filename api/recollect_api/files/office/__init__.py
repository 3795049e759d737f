"""Documents, slides and spreadsheets, which are zip files of XML."""
