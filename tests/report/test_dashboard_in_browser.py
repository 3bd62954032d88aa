"""The real site, opened from disk in headless Chromium. Run by `nox -s browser`."""

import shutil

import pytest
from made_up import AWKWARD, write_recording, write_run
from playwright.sync_api import expect, sync_playwright

from torchrepro.corpus.outcomes import Kind, Outcome

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@pytest.fixture
def page():
    program = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    assert program, "Install Chromium or Chrome, for example with: apt-get install chromium"
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=program, args=QUIET).new_page()
        trouble = []
        page.on("pageerror", trouble.append)
        page.on("request", lambda request: request.url.startswith(("file:", "data:")) or trouble.append(request.url))
        yield page
        assert trouble == []


def open_report(scratch, page, *arguments, **options):
    assert scratch.cli("report", *arguments, "--out", "site", **options).returncode == 0
    page.goto((scratch.root / "site/index.html").as_uri())


def test_filter_search_share_and_open_a_case(scratch, page):
    open_report(scratch, page, corpus=False)
    rows = page.locator(".grid tbody tr:visible")
    everything = rows.count()
    page.get_by_label("Kind").select_option("defect")
    expect(rows.filter(has_text="checkpoint_before_lora")).to_have_count(1)
    expect(rows.filter(has_text="unfreeze_after_forward")).to_have_count(0)
    page.get_by_label("Kind").select_option("mistake")
    page.get_by_label("Area").select_option("freezing")
    page.get_by_label("silent", exact=True).check()
    expect(rows.filter(has_text="unfreeze_after_forward")).to_have_count(1)
    page.get_by_label("differs between environments").check()
    expect(rows.filter(has_text="unfreeze_after_forward")).to_have_count(0)
    page.get_by_role("searchbox").fill("Modified by an INPLACE operation")
    expect(rows).to_have_count(1)

    page.goto(page.url)
    expect(page.locator("#shown")).to_have_text(f"1 of {everything} cases")
    page.get_by_label("Library").select_option("peft")
    expect(rows).to_have_count(0)
    page.get_by_label("Library").select_option("torch")

    page.get_by_label("differs between environments").focus()
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    fix = page.locator("#variant-two_optimizers")
    expect(fix.locator("tr", has_text="2019-12")).to_contain_text("fix works")
    expect(fix.locator("tr", has_text="latest")).to_contain_text("modified by an inplace operation")
    expect(fix.locator("ins").first).to_contain_text("_step_in_turn")


def test_no_page_scrolls_sideways_on_a_phone(scratch, page):
    page.set_viewport_size({"width": 375, "height": 700})
    open_report(scratch, page, corpus=False)
    for path in ("index.html", "cases/ddp_two_backwards.html", "cases/quantized_hook_wrong_device.html"):
        page.goto((scratch.root / "site" / path).as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") == 375


def test_a_message_stays_text(scratch, page):
    scratch.simple_case()
    open_report(
        scratch, page, write_run(scratch, "run", {"simple:fix": Outcome(Kind.RAISES, f"ValueError: {AWKWARD}")})
    )
    page.locator("#surprises a").click()
    expect(page.locator("#variant-fix")).to_contain_text("<script>window.hacked=1</script> a|b")
    assert page.evaluate("window.hacked") is None


def test_the_page_of_a_comparison_plots_both_runs_and_fits_a_phone(scratch, page):
    write_recording(scratch.root / "old.json", AWKWARD)
    write_recording(scratch.root / "new.json", AWKWARD, rate=0.2)
    done = scratch.cli("compare", "--old", "old.json", "--new", "new.json", "--html", "p.html", corpus=False)
    assert done.returncode == 1, done.text
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto((scratch.root / "p.html").as_uri())
    expect(page.locator(".differences")).to_contain_text("The learning rate is 0.2 where it was 0.1.")
    rates = page.get_by_role("img", name="Learning rate")
    old, new = (rates.locator(f".{side} circle").first.bounding_box() for side in ("old", "new"))
    assert new["y"] < old["y"] - 20
    expect(page.locator(".map").first).to_contain_text("<script>window.hacked=1</script>")
    assert page.evaluate("[window.hacked, document.documentElement.scrollWidth]") == [None, 360]
