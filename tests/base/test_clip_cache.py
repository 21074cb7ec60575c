import numpy as np
import pandas as pd
import pytest

from earmark.audio.cache import measure_clips


@pytest.fixture
def measured(tmp_path):
    """Measure clips named after their content, and return which of them really were measured."""

    def run(contents, *, module="earmark.files", status="ok", **settings):
        calls = []

        def measure(file):
            calls.append(file.name)
            return {"length": np.array(len(file.name))}

        clips = pd.DataFrame({"clip": contents, "file": contents, "content": contents, "status": status})
        results = dict(
            measure_clips(clips, measure, kind="test", module=module, settings=settings, cache=tmp_path)
        )
        assert all(arrays["length"] == len(clip) for clip, arrays in results.items())
        return calls

    return run


def test_only_new_content_settings_or_code_are_measured(measured):
    assert measured(["aaa", "bbbb"]) == ["aaa", "bbbb"]
    assert measured(["aaa", "bbbb", "cc"]) == ["cc"]
    assert measured(["aaa"], bands=2) == ["aaa"]
    assert measured(["aaa"], module="earmark.store") == ["aaa"]
    assert measured(["ddd"], status="silent") == []


@pytest.mark.parametrize("kept", [0, 3, 100])
def test_a_damaged_entry_is_measured_again(measured, tmp_path, kept):
    measured(["aaa", "bbbb"])
    (entry,) = tmp_path.rglob("aaa.npz")
    entry.write_bytes(entry.read_bytes()[:kept])
    assert measured(["aaa", "bbbb"]) == ["aaa"]
