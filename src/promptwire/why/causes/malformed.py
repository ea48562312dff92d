"""Its header or encoding does not parse."""

from promptwire.why.missing_text import Finding, MissingText

_SAMPLE = 24


def examine(missing: MissingText) -> Finding | None:
    if finding := missing.told("malformed"):
        return finding
    file = missing.scene.snapshot.file(missing.runtime.source.path) if missing.runtime else None
    if file is None or missing.runtime is None:
        return None
    text = missing.runtime.source.original(missing.runtime.start, missing.runtime.end)[:_SAMPLE]
    codec = "utf-16-le" if file.encoding == "utf-16" else file.encoding.removesuffix("-sig").removeprefix("broken ")
    stored = text.encode(codec, "replace").strip(b"\0")
    # What the text turns into when a program reads the file's bytes with the wrong codec.
    misreadings = {
        stored.decode(wrong, errors) for wrong in ("utf-8", "cp1252", "latin-1") for errors in ("replace", "ignore")
    }
    garbled = [wrong for wrong in misreadings if len(wrong) >= 8 and wrong not in text]
    if not any(wrong in block.text for wrong in garbled for block in missing.scene.request.blocks):
        return None
    reason = f"it went out garbled: {missing.file_name} is {file.encoding}, and was read as something else"
    return Finding("malformed", "observed", reason, f"save {missing.file_name} as UTF-8, and read it as UTF-8")
