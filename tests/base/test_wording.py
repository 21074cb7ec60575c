from earmark.wording import counted, decimals, in_natural_order, interval, listed, p_value


def test_nouns_agree_with_their_counts():
    assert counted(1, "reply") == "1 reply"
    assert counted(1200, "clip") == "1,200 clips"
    assert counted(0, "shared stimulus") == "0 shared stimuli"


def test_long_lists_end_in_a_count():
    assert [listed(names, 3) for names in ("", "a", "ab", "abc")] == ["", "a", "a and b", "a, b and c"]
    assert listed("abcde", 2, quote=True) == "'a', 'b' and 3 more"
    assert listed("ab", last="or") == "a or b"


def test_natural_order_ignores_case_and_counts_digits():
    assert in_natural_order(["s10", "S2", "s1", "s10", "s01"]) == ["s01", "s1", "S2", "s10"]


def test_numbers_in_sentences():
    assert [decimals(-0.004), decimals(-0.25, 3)] == ["0.00", "−0.250"]
    assert [p_value(0.0004), p_value(0.057)] == ["p < 0.001", "p = 0.057"]
    assert interval(-0.1, 0.42, 0.9) == " (90% interval −0.10 to 0.42)"
    assert interval(float("nan"), float("nan")) == ""
