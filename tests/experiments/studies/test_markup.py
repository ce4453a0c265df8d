from experiments.studies.markup import headline_and_rest, to_html, to_text


def test_markdown_cannot_run_or_load_anything():
    html = to_html("<script>x</script> [a](javascript:x) ![b](https://example.org/b.png) **c**")
    assert "<strong>c</strong>" in html
    assert not any(part in html for part in ("<script", 'href="javascript', "<img"))


def test_a_questions_first_paragraph_is_its_heading():
    assert headline_and_rest("How *far*?\n\nIn km.") == ("How <em>far</em>?", "<p>In km.</p>\n")
    assert headline_and_rest("- a list")[0] == ""
    assert to_text("How *far*?\n\nIn km.") == "How far? In km."
