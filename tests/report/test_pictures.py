"""What the pictures say. That it all lies within them is measured in `tests/browser`."""

from xml.etree import ElementTree

from knnproof.report import pictures


def panels(result):
    [step] = [step for step in result.steps if step.verdict.witness is not None]
    return pictures.of_counterexample(result, step)


def drawn(panel):
    """The width in points, and the labels."""
    root = ElementTree.fromstring(pictures.svg(panel))
    return float(root.get("width").removesuffix("pt")), [text.text for text in root.findall(".//{*}text")]


def test_a_long_label_is_broken_between_its_values(checked):
    fixed = "b_weight == 1/1000 and c_weight == 1/100 and p == 1/10"
    result = checked(f"real a, b_weight, c_weight, p\nclaim c if {fixed}: a + b_weight + c_weight <= p")
    _, labels = drawn(panels(result)[0])
    assert {"a, with b_weight = 1/1000,", "c_weight = 1/100, p = 1/10"} <= set(labels)


def test_a_long_value_is_rounded_and_those_left_out_are_counted(checked):
    names = [f"long_coefficient_{letter}" for letter in "bcdef"]
    fixed = " and ".join(f"{name} == 1/3^40" for name in names)
    result = checked(f"real a, {', '.join(names)}\nclaim c if {fixed}: a <= {' + '.join(names)}")
    _, labels = drawn(panels(result)[0])
    assert {"long_coefficient_d ≈ 8.22526e-20,", "and 2 more"} <= set(labels)


def test_a_picture_grows_only_for_a_label_that_would_leave_it(checked):
    widths = [drawn(panels(checked(f"real {v}\nclaim c: {v} <= 1"))[0])[0] for v in ("x", "W" * 60)]
    assert widths[0] == 266.4 and widths[1] > 60 * 8.5


def test_a_picture_names_the_place_in_the_paper_and_whether_the_line_is_the_printed_one(checked):
    result = checked("real x > 0\nclaim c: x\n  <= 2*x  @ (7)\n     printed <= x/2")
    assert panels(result)[0].caption == "(7), as printed: the two sides"
    assert panels(checked("claim c: 2 <= 1"))[0].caption == "Line 2: the claim is left ≤ right"
