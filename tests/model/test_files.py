import subprocess
import sys

import pytest

from promptwire.model.files import File, decode

WESTERN = ["Say café.", "15°C", "Don’t say “hi” – ever.\r\n", '<meta charset="shift_jis"> é', "a" * 300_000 + "é"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("text", WESTERN, ids=lambda text: text[:12])
def test_a_file_reads_the_same_however_it_was_saved(text, encoding):
    assert decode(text.encode(encoding)) == (text, encoding)


def test_other_scripts_and_the_other_byte_order():
    assert decode("\ufeff用中文 ✅".encode("utf-16-be")) == ("用中文 ✅", "utf-16")


def test_any_bytes_are_read():
    assert len(decode(bytes(range(256)))[0]) == 256


def test_lone_carriage_returns_end_lines():
    assert File("/a", b"one\rtwo").text == "one\ntwo"


def test_an_empty_file_is_read_in_silence():
    code = r"from promptwire.model.files import decode; print(decode(b''), decode(b'\xef\xbb\xbf'))"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (done.stdout.strip(), done.stderr) == ("('', 'utf-8') ('', 'utf-8-sig')", "")


def test_mixed_encodings_are_doubtful_and_plain_windows_text_is_not():
    assert File("/a", b"one\n" + "café".encode() + b"\ncaf\xe9").doubtful_line == 2
    assert File("/a", "« café\xa0» – né".encode("cp1252")).doubtful_line is None
