from reference.building import files, pages

for path, text in files(pages()).items():
    path.write_text(text, encoding="utf-8")
