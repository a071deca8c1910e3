import ast
import re

import pytest
from playwright.sync_api import expect

from tools.jupyter_browser import press

CELL = "import bpnn_lab as lab\np = lab.playground(speed=300)\np"
TABS = ("Layers", "Inputs", "Data", "Start", "Descent", "View", "Inspect")


def click_at(widget, x, y):
    """In the picture's own coordinates."""
    stage = widget.locator(".bpnn-stage").first
    scale = stage.bounding_box()["width"] / 900
    stage.click(position={"x": scale * x, "y": scale * y})


@pytest.mark.parametrize("front_end", ["lab", "notebook"])
def test_it_learns_and_leads_to_the_stepper_and_to_code(notebook, front_end):
    opened = notebook([CELL], front_end=front_end)
    playground = opened.widget()
    press(playground, "Play")
    expect(playground).to_contain_text(re.compile(r"(9\d|100)% of test points right"))
    playground.get_by_label("show gradients").check()
    expect(playground).to_contain_text("Gradients ∂E/∂W")

    click_at(playground, *eval(opened.evaluate("p._picture.plane.places[5].tolist()")))
    expect(playground).to_contain_text("Point 5, a training point")
    press(playground, "Open the stepper on this point")
    z = float(opened.evaluate("float(p.net.W[1][0] @ p.run.inputs[5] + p.net.b[1][0])"))
    shown = playground.locator(".bpnn-answer").text_content()
    assert float(shown.replace("−", "-")) == pytest.approx(z, rel=1e-3)
    press(playground, "Back to the playground")

    press(playground, "Show as code")
    expect(playground.locator("textarea").first).to_contain_text("gradients=True")
    expect(playground.locator("textarea").last).to_contain_text("bp.train(")


def test_every_drawer_fits_the_screen_and_the_keyboard_reaches_it(notebook):
    opened = notebook([CELL], dark=True)
    playground, keys = opened.widget(), opened.page.keyboard
    room = opened.page.locator(".jp-WindowedPanel-outer").bounding_box()["height"]
    playground.get_by_label("preset").select_option("deep sigmoids")
    playground.get_by_role("button", name="Play").press("Enter")
    expect(playground.get_by_role("status")).to_contain_text("the gradient vanishes")
    playground.get_by_role("button", name="Pause").press("Enter")
    playground.get_by_role("button", name=TABS[0], exact=True).focus()
    for tab in TABS:
        keys.press("Enter")
        expect(playground.locator(".mod-active")).to_have_text(re.compile(tab))
        opened.evaluate("None")
        assert playground.bounding_box()["height"] <= room
        keys.press("Tab")


def test_a_picture_that_is_patched_frame_by_frame_ends_as_python_drew_it(notebook):
    opened = notebook([CELL])
    playground = opened.widget()
    for change in ("Add layer", "Remove layer", "Reset"):
        press(playground, "Play")
        expect(playground).to_contain_text(re.compile(r"Epoch \d\d+, "))
        press(playground, "Pause")
        press(playground, change)
        press(playground, "Step")
        opened.settled_frames(playground)
        assert playground.locator(".bpnn-stage").evaluate(
            """(stage, drawn) => stage.firstChild.isEqualNode(
                Object.assign(document.createElement("div"), {innerHTML: drawn}).firstChild)""",
            ast.literal_eval(opened.evaluate("p.draw()")),
        )
