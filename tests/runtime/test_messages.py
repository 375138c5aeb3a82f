"""The grouping of like messages."""

from hudijoin.cli.messages import grouped


def test_only_texts_that_differ_in_one_name_are_grouped():
    engine = "shop.{0} has the engine {1}.\nFix: alter `{0}`."
    texts = [engine.format(name, "MyISAM") for name in "abc"]
    texts[1:1] = [engine.format("d", "CSV"), "x is a view.", "y is a view."]
    assert list(grouped(texts)) == [
        f"{texts[0]}\nThe same for 2 more besides a: b, c.",
        *texts[1:4],
    ]
