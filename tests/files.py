"""Writing files for `recollect add`, and listing what it made of them."""


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)


def held(brain, folder):
    listed = brain.get("sources", key_prefix=f"{folder}/", limit=1000)["items"]
    return {one["key"].removeprefix(f"{folder}/"): one for one in listed}
