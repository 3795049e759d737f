import pytest

from benchmarks.files.samples import docx, mail, paragraph, sample
from recollect.errors import InvalidInput, TooLarge
from tests.reading import document, sources

OUTLOOK = (
    "From: Jon Aker <jon@x.example>\nSent: Monday, March 2, 2026 9:00\nTo: Mira\nSubject: Lease\n\n"
)
OLD = "I live in Bergen."


@pytest.mark.parametrize(
    "body",
    [
        f"Yes.\n\nOn Mon, 2 Mar 2026 at 09:00, Jon <jon@x.example> wrote:\n> {OLD}\n>\n> Right?",
        f"Yes.\n\nOn Mon, 2 Mar 2026 at 09:00, Jon Aker <\njon@x.example> wrote:\n\n>> {OLD}",
        f"Am 02.03.26 um 09:00 schrieb Jon Aker:\n> {OLD}\n\nYes.",
        f"> {OLD}\nYes.\n> Right?",
        f"Yes.\n\n-----Original Message-----\n{OUTLOOK}{OLD}",
        f"Yes.\n\n{OUTLOOK}{OLD}",
    ],
    ids=lambda body: body[:30],
)
def test_a_quoted_reply_is_not_stored_again(body):
    (source,), report = sources("a.eml", bytes(mail(body, Subject="RE: Lease")))
    assert (source["text"], report.left_out["quoted replies"] > 0) == ("Yes.", True)


@pytest.mark.parametrize(
    "body",
    ["The clause says:\n> Rent is due.", "From: Oslo\nTo: Riga\nClass: second", "Hi.\n-- \nMira"],
)
def test_what_only_looks_like_a_quoted_reply_stays(body):
    assert document("a.eml", bytes(mail(body)))["text"].split() == body.split()


def test_what_is_forwarded_is_stored_but_not_as_the_senders():
    body = f"See this.\n\n---------- Forwarded message ---------\n{OUTLOOK}{OLD}"
    (own, theirs), _ = sources("a.eml", bytes(mail(body, Subject="Fwd: Lease")))
    assert (own["text"], own["author"]) == ("See this.", "Mira Holt")
    assert theirs["text"].endswith(OLD)
    assert (theirs["key"], theirs.keys() & {"author", "occurred_at"}) == ("a.eml#forwarded", set())


def test_the_html_form_is_read_since_the_plain_one_hides_what_is_struck():
    message = mail("It is 3060 days.", In_Reply_To="<9@x.example>")
    quoted = f"<div>On 2 March, Jon wrote:</div><blockquote><h1>Hi</h1><p>{OLD}</p></blockquote>"
    message.add_alternative(f"<p>It is <s>30</s>60 days.</p>{quoted}<p>Mira</p>", "html")
    assert sources("a.eml", bytes(message))[0][0]["text"] == "It is 60 days.\n\nMira"


def test_legacy_encodings_raw_headers_and_flowed_lines():
    head = (
        "From: Zoë <z@x.example>\nSubject: =?koi8-r?b?8MHSz80=?= à midi\nDate: 2026-03-02 09:00\n"
    )
    kind = "Content-Type: text/plain; charset=iso-8859-2; format=flowed\n\n"
    source = document("a.eml", (head + kind).encode() + "Łódź is \nfar.\n".encode("iso-8859-2"))
    assert (source["author"], source["title"]) == ("Zoë", "Паром à midi")
    assert (source["text"], source["occurred_at"][:13]) == ("Łódź is far.", "2026-03-02T09")


def test_attachments_are_read_or_named():
    message = mail("All attached.")
    for name, content in (
        ("l.docx", docx(paragraph("Rent."))),
        ("l.docx", b"torn"),
        ("b.exe", bytes(99)),
    ):
        message.add_attachment(content, "application", "octet-stream", filename=name)
    message.add_attachment(b"GIF89a", "image", "gif")
    message.add_attachment(mail("Earlier.", 1, From="jon@x.example"))
    found, report = sources("/a.eml", bytes(message))
    assert [(one["key"], one["text"], one.get("author")) for one in found] == [
        ("/a.eml", "All attached.", "Mira Holt"),
        ("/a.eml/l.docx", "Rent.", None),
        ("/a.eml/message.eml", "Earlier.", "jon@x.example"),
    ]
    assert found[1]["occurred_at"] == found[0]["occurred_at"] != found[2]["occurred_at"]
    assert report.warnings == [
        "attachment l.docx: left out: is damaged, or not a DOCX file",
        "attachment b.exe: left out: not a text file",
    ]
    assert report.left_out == {"pictures": 1}


def test_a_mailbox_has_threads_and_keys_that_outlast_its_order():
    def mailbox(*messages):
        return b"".join(b"From x Mon Mar  2 09:00:00 2026\n" + one + b"\n" for one in messages)

    first, spam = bytes(mail("Shall we?")), bytes(mail("Win!", 2, X_Gmail_Labels="Spam,Unread"))
    reply = b"References: <0@x.example>\nSubject: Re\n\nYes.\n>From now on.\nFrom here too.\n"
    found, report = sources("Inbox", mailbox(first, reply, spam, first, bytes(mail("Other.", 3))))
    assert [one["text"] for one in found] == [
        "Shall we?",
        "Yes.\nFrom now on.\nFrom here too.",
        "Other.",
    ]
    assert found[0]["thread"] == found[1]["thread"] != found[2]["thread"]
    assert report.left_out == {"messages labelled as spam, trash or draft": 1}
    assert sources("Inbox", mailbox(reply, first))[0] == found[1::-1]


def test_an_outlook_message_and_a_text_with_its_extension():
    source = document("a.msg", sample("a.msg", ["Yes.", "No."]))
    assert (source["title"], source["author"], source["text"]) == (
        "Lease",
        "Mira Holt",
        "Yes.\nNo.",
    )
    assert document("a.msg", "int32 x")["metadata"]["format"] == "text"


def test_an_outlook_message_whose_sizes_lie_is_refused_unread():
    content = bytearray(sample("a.msg", ["Yes."]))
    size = content.index("__substg1.0_1000".encode("utf-16-le")) + 120
    content[size : size + 8] = (2**40).to_bytes(8, "little")
    with pytest.raises(InvalidInput, match="claim to be larger"):
        sources("a.msg", bytes(content))


def test_a_message_past_a_limit_is_refused_with_it():
    with pytest.raises(TooLarge, match="64 MiB"):
        sources("a.eml", bytes(65 * 2**20))
    with pytest.raises(TooLarge, match="1,000 parts"):
        sources("a.eml", "Content-Type: multipart/mixed; boundary=a\n\n--a\n" * 1001)


@pytest.mark.parametrize("padded", [b"\n", b"base64\n"])
def test_spaces_at_the_ends_of_lines_leave_nothing_encoded(padded):
    content = bytes(mail("Yes.")).replace(padded, padded[:-1] + b" \n")
    assert document("a.eml", content)["text"] == "Yes."
