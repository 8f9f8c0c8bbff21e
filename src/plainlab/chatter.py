"""Finding a rewritten sentence in a model's reply, among what the model says about it."""

import re

from plainlab.replies import closing_quote
from plainlab.text import sentences

# A label names the answer, and has no other word of substance: "Here is a simpler version of the sentence".
_NAME = (
    r"simpler|simplif\w+|rewrit\w+|rephras\w+|revised|version|sentence|explanation|answer|definition|attempt"
    r"|english|words|terms|language|you go"
)
_FILLER = (
    r"here(?:['’]s)?|below|is|are|an?|the|this|that|it|my|your|one|of|for|in|to|as|and|can|could|be|follows"
    r"|plain|simple|easy|easier|short|shorter|possible|scientific|more|way|say|put|understand|using|with"
    r"|general|audience|child|5-year-old"
)
_LABEL = rf"(?:(?:{_FILLER}),? )*(?:{_NAME})(?:,? (?:{_FILLER}|{_NAME}))*"
BEFORE = re.compile(
    r"[\s*#>_-]*(?:"
    r"(?:sure|certainly|of course|okay|ok|absolutely|no problem|great)[!,.]"
    r"|I(?:['’](?:d|m|ll)| would| am| will| can)(?: be)? (?:happy to|glad to|help)[^\n.!:]*[.!:]"
    rf"|{_LABEL}\**:|(?=here){_LABEL}[.!]"
    r"|here[^\n.:]*:(?=\**\s*[\n\"“])|[^\n.\"]{1,120}:\**(?=\n\n)|(?<=#) [^\n.]+\n"  # announcing what follows
    r")[\s*_]*",
    re.IGNORECASE,
)
AFTER = re.compile(
    r"[\s*_(]*(?:(?:note|explanation|changes(?: made)?)\**:|(?:I )?hope (?:this|that) (?:helps|is)"
    r"|let me know|feel free to ask|would you like me|does (?:this|that) (?:help|make sense)"
    r"|(?:in )?(?:this|the) (?:simpler|simplified|rewritten|revised) (?:version|sentence)\b"
    r"|(?P<I>I)(?:['’]ve| have)? (?:also )?"
    r"(?:replaced|changed|used|removed|kept|made|simplified|tried|rewrote)\b"
    r"|(?:in )?this (?P<text>version|rewrite|sentence)\b)",
    re.IGNORECASE,
)
SPEAKER = re.compile(r"(?i:(?<!phase )(?<!type )(?<!stage )(?<!grade )(?<!class )(?<!war ))\bI[ '’]")


def without_preamble(reply: str) -> str:
    """The reply less the greetings and labels that it starts with."""
    text = reply.strip()
    while remark := BEFORE.match(text):
        text = text[remark.end() :]
    return text


def _is_remark(sentence: str, source: str) -> bool:
    """What a source says of a speaker or of a version may be rewritten, and is then no remark."""
    found = AFTER.match(sentence)
    if found and (found["I"] or found["text"]):
        return not (SPEAKER.search(source) if found["I"] else found["text"].lower() in source.lower())
    return bool(found)


def _quoted(text: str) -> str | None:
    """The text before its closing quotation mark, with a full stop that stands just outside."""
    end = closing_quote(re.sub(r'(?<=\D["”])(\.?) (?=[A-Z(])', r"\1\n", text) + "\n")
    if end is None:
        return None
    return text[:end] + "." * (text[end + 1 : end + 2] == "." and text[end - 1 : end] not in ".!?")


def answer_in(reply: str, source: str) -> str:
    """The reply up to a closing quotation mark, or else its first paragraph, less any remarks around it."""
    text = without_preamble(reply)
    answers = [_quoted(text), _quoted(text[1:]) if text.startswith(('"', "“")) else None]
    text = next((answer for answer in answers if answer is not None), re.split(r"\n\s*\n", text)[0])
    if "**" not in source:
        text = text.replace("**", "")
    remark = next((sentence for sentence in sentences(text)[1:] if _is_remark(sentence, source)), None)
    return (text[: text.rindex(remark)] if remark else text).strip()
