"""Finding a rewritten sentence in a model's reply, among what the model says about it."""

import re

from plainlab.replies import closing_quote
from plainlab.text import sentences

_ABOUT = (
    r"\b(?:simpler|simplif(?:ied|ication)|rewrit\w+|rephras\w+|revised|version|sentence|explanation|answer"
    r"|(?:plain|simple|easy) (?:English|words|terms|language))\b"
)
BEFORE = re.compile(
    r"[\s*#>_-]*(?:"
    r"(?:sure|certainly|of course|okay|ok|absolutely|no problem|great)[!,.]"
    r"|I(?:['’](?:d|m|ll)| would| am| will| can)(?: be)? (?:happy|glad|help)[^\n.!:]*[.!:]"
    rf"|(?:here(?:['’]s| is| are| you go| it is)|below is)(?:[^\n.:]*:|[^\n.:]*{_ABOUT}[^\n.:]*[.!])"
    rf"|[^\n.:\"]{{0,80}}{_ABOUT}[^\n.:\"]{{0,80}}:"
    r"|[^\n.\"]{1,120}:\**(?=\n\n)|(?<=#) [^\n.]+\n"  # a line that announces the next, and a heading
    r")[\s*_]*",
    re.IGNORECASE,
)
AFTER = re.compile(
    r"[\s*_(]*(?:(?:note|explanation|changes(?: made)?)\**:|let me know|(?:I )?hope (?:this|that)|feel free"
    r"|would you like|does (?:this|that) (?:help|make)"
    r"|I(?:['’]ve| have)? (?:also )?(?:replaced|changed|used|removed|kept|made|simplified|tried|rewrote)\b"
    r"|(?:in )?(?:this|the) (?:\w+ )?(?:version|rewrite|simplification)\b"
    r"|this (?:\w+ )?sentence (?:is|uses|keeps|says|conveys))",
    re.IGNORECASE,
)
SUBJECT = re.compile(r"\b(?:I|version|sentence|[Nn]ote|hope)\b")


def _is_content(remark: str, source: str) -> bool:
    """Whether what looks like a remark may rewrite the source, which speaks of the same thing."""
    return bool(set(SUBJECT.findall(remark)) & set(SUBJECT.findall(source)))


def answer_in(reply: str, source: str) -> str:
    """The reply up to a closing quotation mark, or else its first paragraph, less any remarks around it."""
    text = reply.strip()
    while (remark := BEFORE.match(text)) and not (BEFORE.match(source) or _is_content(remark[0], source)):
        text = text[remark.end() :]
    if (end := closing_quote(text + "\n")) is not None:
        text = text[:end]
    elif text.startswith(('"', "“")) and (end := closing_quote(text[1:] + "\n")) is not None:
        text = text[1 : end + 1]
    else:
        text = re.split(r"\n\s*\n", text)[0]
    if "**" not in source:
        text = text.replace("**", "")
    for sentence in sentences(text)[1:]:
        if (remark := AFTER.match(sentence)) and not _is_content(remark[0], source):
            return text[: text.rindex(sentence)].strip()
    return text.strip()
