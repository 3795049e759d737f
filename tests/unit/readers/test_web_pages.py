import pytest

from tests.reading import document, lines_of, sources

PROSE = "<p>" + "Keys are rotated every ninety days by the platform team. " * 5 + "</p>"
LINKS = "<a href=a>Pricing</a> <a href=b>Careers</a>"


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        (
            "<span>Email</span><span>ana@x.example</span><span>Phone</span>",
            "Email ana@x.example Phone",
        ),
        ("<a href=#a>One</a><a href=#b>Two</a><label>Three</label>", "One Two Three"),
        ("<span>O</span><span>nce</span> <b>up</b><i>on</i>", "Once upon"),
        ('<span class="c1">Hel</span><span class="c2">lo</span>', "Hello"),
        ('<span lang="en">Hel</span><span lang="en">lo</span>', "Hello"),
        ("<code><span>for</span><span>Each</span></code>", "forEach"),
        ("<span>東京</span><span>都</span>", "東京都"),
        (
            "Name: <input value='Mira'><input type=password value=x><input type=hidden value=y>",
            "Name: Mira",
        ),
        ("Size<select><option>S<optgroup><option selected>M<option>L</select>", "Size M"),
        (
            "<label><input type=radio checked>Yes</label><label><input type=radio>No",
            "[x] Yes [ ] No",
        ),
        ("<div role=checkbox aria-checked=true></div>Done", "[x] Done"),
        ("<ol type=i start=3><li>A<li value=9>B<li>C</ol>", "iii. A\nix. B\nx. C"),
        ("<ol reversed start=2><li>A<li>B</ol><ol reversed><li>C</ol>", "2. A\n1. B\n- C"),
        (
            "So <math><mfrac><mrow><mi>a</mi><mo>+</mo><mn>1</mn></mrow><mn>2</mn></mfrac>"
            "<mo>=</mo><msup><mi>x</mi><mn>2</mn></msup><annotation>tex</annotation></math>.",
            "So (a+1)/2=x^2.",
        ),
        (
            "<table role=presentation><tr><td>A<td>B<td>C<tr><td>D<td>E<td>F</table>",
            "A\nB\nC\nD\nE\nF",
        ),
        (
            "<table><tr><td>Name:<td>Ana<td>Rent:<td>900<tr><td>City:<td>Oslo<td>Term:<td>2</table>",
            "Name: | Ana | Rent: | 900\nCity: | Oslo | Term: | 2",
        ),
        (
            "<table><tr><td>Who<td>Age<td>City<td>Job<tr><td>Ana<td>31<td>Oslo<td>Cook"
            "<tr><td>Bo<td>44<td>Riga<td>Vet</table>",
            "Who: Ana; Age: 31; City: Oslo; Job: Cook\nWho: Bo; Age: 44; City: Riga; Job: Vet",
        ),
    ],
    ids=lambda one: one[:24],
)
def test_a_page_reads_as_it_looks(markup, text):
    assert lines_of("a.html", markup) == (text.split("\n"), [])


def test_struck_text_is_left_out_and_counted():
    page = (
        "Was<span style='text-decoration: line-through'> 30 </span>60<strike><p>Shut</p></strike>"
    )
    assert lines_of("a.html", page) == (["Was 60"], ["left out: struck passages (2)"])


@pytest.mark.parametrize(
    ("markup", "is_kept"),
    [
        ("<footer>Careers</footer>", False),
        ("<div id=cookieBanner>Careers</div>", False),
        (f"<ul class=main-menu><li>{LINKS}</ul>", False),
        (f"<aside>{LINKS}</aside>", False),
        ("<aside>Careers need a permit.</aside>", True),
        ("<div class=menu>Careers soup, 5 euros.</div>", True),
        ("<section id=cookies><h2>Cookies</h2>Careers</section>", True),
        ("<blockquote>Hm<footer>Careers</footer></blockquote>", True),
        (f"<ul><li>{LINKS}</ul>", True),
        (f"<div class=has-footer>Careers {PROSE}</div>", True),
        (f"<article>Careers {PROSE}</article><article>A reply.</article>", True),
        ("<main>Careers</main>", True),
    ],
    ids=lambda one: str(one)[:24],
)
def test_only_a_pages_surroundings_are_left_out(markup, is_kept):
    (source,), report = sources("a.html", PROSE + markup)
    assert "ninety days" in source["text"]
    assert ("Careers" in source["text"], not report.left_out) == (is_kept, is_kept)


@pytest.mark.parametrize(
    "markup",
    [
        "<title>Keys | Heron</title><h1>Heron</h1><h1>Keys</h1>",
        "<title>Heron: docs - Keys</title><h1>Keys</h1><h2>Heron: docs</h2>",
        "<title>Keys - Heron</title><meta property=og:title content=Keys><p>No heading.",
        f"<title>Keys - Heron</title><h1>Keys</h1><main>{PROSE}</main>",
        "<title>Heron</title><h1>Keys</h1><h1>Heron</h1>",
    ],
)
def test_a_page_has_its_own_title(markup):
    assert document("a.html", markup)["title"] == "Keys"


def test_a_label_that_an_editor_left_behind_does_not_garble_a_page():
    assert (
        document("a.html", '<meta charset="utf-8">Zoë pays 5 €.'.encode("cp1252"))["text"]
        == "Zoë pays 5 €."
    )
    assert (
        document("a.html", '<meta charset="iso-8859-15">5 €'.encode("iso-8859-15"))["text"] == "5 €"
    )
