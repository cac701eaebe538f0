"""What a question's wording says about the answer that it needs."""

import re
from dataclasses import dataclass
from typing import Literal

from qa.errors import InputError
from qa.text import WORD, is_content, storable, terms

Kind = Literal[
    "fact", "definition", "reason", "list", "yes_no", "steps", "explanation", "comparison", "summary", "topic"
]
Expected = Literal["number", "time", "name"]

LONGEST = 1000
"""Characters."""

_AUXILIARY = r"(?:is|are|was|were|do|does|did|can|could|may|must|should|shall|will|would|has|have|had|am)(?:n['’]?t)?"
_ASKING = re.compile(r"\b(?:what|when|where|which|who|whom|whose|why|how)\b")
_WHOLE = (
    r"(?:document|doc|file|text|paper|article|report|study|story|book|manual|handbook|page|pdf|review|\S+\.\w{2,4})s?"
)
_POLITE = (
    r"^(?:(?:please|briefly|(?:tell me|do you know)(?= wh| how)"
    r"|(?:can|could|would) you(?= please| briefly| tell| explain| describe| list| summari| define| compare))[, ]+)+"
)

_COMMAND = re.compile(
    r"(?:explain(?: to me)?|describe|discuss|tell me about|walk me through|define|list|enumerate|summari[sz]e|sum up) ",
    re.IGNORECASE,
)
_PRONOUNS = ("i", "you", "we", "he", "she", "it", "they", "there")

_KINDS: tuple[tuple[Kind, str], ...] = (
    (
        "summary",
        rf"^(?:summari[sz]e|sum up|tl;?dr)\b|\b(?:summary|overview|gist|main (?:points?|ideas?|topics?|findings))\b"
        rf"(?: (?:of|in)\b|\W*$)|^what(?:['’]s| is| are) (?:this|these|it|.*\b{_WHOLE}(?: on .*)?) about\W*$"
        rf"|^what does (?:this|the) {_WHOLE} (?:say|cover)\W*$",
    ),
    (
        "comparison",
        r"^(?:compare|contrast)\b|\bdifferences? between\b|^how (?:do|does|is|are) .*\b(?:differ|compare)"
        r"|^(?!wh|how|is |are |do|did|can)[^?]{,60} (?:vs\.?|versus) ",
    ),
    (
        "steps",
        r"\bhow (?:do|can|should|would) i\b|^how to\b|^how (?:do|does) (?:one|you|we)\b|\b(?:the|what) steps\b"
        r"|^steps\b|^how should\b|\b(?:procedure|instructions) (?:for|to|on)\b|\bwhat (?:do|should|can) (?:i|we) do\b"
        r"|\bwhere (?:do|can) i\b|[.,] how to\b|^why .*\b(?:not work|n['’]t work)|^why won['’]t\b|\bnot working\W*$",
    ),
    ("explanation", r"^(?:explain|describe|discuss|tell me about|walk me through)\b|^how (?:do|does|did) .* work\W*$"),
    ("list", r"^(?:list|enumerate)\b"),
    ("definition", r"^define\b|^what (?:does|do) .* mean\W*$|^(?:the )?(?:meaning|definition) of\b"),
    ("reason", r"^why\b|^how (?:come|do|does|did|can|is|are|was|were|may|might)\b"),
    ("definition", r"^what(?:['’]s| is| are) (?:an? |the )?(?:(?!of |in |for |\w+ed\b)[\w'’-]+ ?){1,3}\W*$"),
)
_EXPECTED: tuple[tuple[Expected, str], ...] = (
    (
        "number",
        r"\bhow (?:many|much|long|old|far|often|big|large|tall|high|fast)\b"
        r"|\bwhat (?:is |was |are |were )?(?:the )?(?:percent\w*|proportion|number|amount|age|rate|price|population)\b",
    ),
    ("time", r"^when\b|\b(?:what|which) (?:year|date|day|month|century|decade|time)\b|\bwhen\W*$"),
    ("name", r"^who(?:m|se)?\b|\bwhom?\W*$|\bname of\b|\b(?:what|which) (?:city|country|town|state|company)\b"),
)


@dataclass(frozen=True)
class Question:
    text: str
    kind: Kind
    expects: Expected | None

    @property
    def terms(self) -> set[str]:
        return terms(self.text)

    @property
    def offers_choice(self) -> bool:
        """Whether the answer is one of two things that the question names."""
        wording = self.text.lower()
        return " or " in wording and bool(re.match(rf"{_AUXILIARY} |.*\b(?:which|who)\b[^,:]*[,:]", wording))

    @property
    def query(self) -> str:
        """The question as a search engine knows questions: "Explain tides" becomes "what is tides"."""
        subject = re.sub(_POLITE, "", self.text, flags=re.IGNORECASE)
        if self.kind in ("fact", "steps", "yes_no") or not _COMMAND.match(subject):
            return subject or self.text
        subject = _COMMAND.sub("", subject).rstrip(".")
        return subject if _ASKING.match(subject.lower()) else f"what is {subject}"

    @property
    def compared(self) -> list[str]:
        """The two things that a comparison sets side by side, if its wording tells them apart."""
        wording = re.sub(r"(?i)^.*?\b(?:between|compare|contrast|how (?:do|does|is|are)) (?=.)", "", self.text, count=1)
        parts = re.split(
            r"(?i) (?:differ(?:ent)? from|compared? (?:to|with)|and|with|to|vs\.?|versus) ", wording, maxsplit=1
        )
        return [re.sub(r"(?i) (?:differ|compare)\w*\W*$|\W+$", "", part) for part in parts] if len(parts) == 2 else []

    @property
    def sides(self) -> list[set[str]]:
        """The terms that belong to only one of the things compared."""
        each = [terms(part) for part in self.compared]
        return [(one - other) or one for one, other in zip(each, each[::-1], strict=True)]

    @property
    def claim(self) -> str:
        """A yes-or-no question as a rough statement, which is what an entailment model takes."""
        clauses = re.split(r"(?<=[.:;?,]) ", self.text.rstrip("?. "))
        asking = next((i for i, clause in enumerate(clauses) if re.match(rf"(?i){_AUXILIARY} \S", clause)), None)
        if asking is None:
            return self.text
        verb, *words = " ".join(clauses[asking:]).split()
        if verb.lower() not in ("do", "does", "did"):
            ends_subject = (i for i, word in enumerate(words) if i and re.fullmatch(r"\w+(?:ed|able|ive)|be|an?", word))
            at = (
                1 if words[0].lower() in _PRONOUNS else next(ends_subject, 1 + (words[0].lower() in ("a", "an", "the")))
            )
            words.insert(at, verb.lower())
        return " ".join([*clauses[:asking], *words]) + "."

    @classmethod
    def parse(cls, text: str) -> "Question":
        text = checked(text)
        wording = re.sub(_POLITE, "", text.lower())
        expects = next((kind for kind, pattern in _EXPECTED if re.search(pattern, wording)), None)
        return cls(text, _kind(wording), expects)


def checked(text: str, what: str = "question") -> str:
    """The text on one line, or an error if it is empty or too long."""
    if not isinstance(text, str):
        raise InputError(f"The {what} must be text, not {type(text).__name__}.")
    if len(text) > LONGEST:
        raise InputError(f"The {what} has {len(text):,} characters; the limit is {LONGEST:,}.")
    if not re.search(r"[^\s\u200b\ufeff]", text):
        raise InputError(f"The {what} is empty. Type what you want to know.")
    return " ".join(storable(text).split())


def _kind(wording: str) -> Kind:
    for kind, pattern in _KINDS:
        if re.search(pattern, wording):
            return kind
    last_clause = re.split(r"(?<!\b\w)[.:;?] | ?(?:--|[–—]) ?| - ", wording.rstrip("?. "))[-1]
    if re.match(rf"{_AUXILIARY}\b", last_clause) and not _ends_in_choice(last_clause):
        return "yes_no"
    if _ASKING.search(wording):
        return "fact"
    if re.search(rf", {_AUXILIARY}\b", last_clause) and not _ends_in_choice(last_clause):
        return "yes_no"
    # "Aspirin: a cure for colds?" puts a claim up for a yes or a no.
    if wording.endswith("?") and re.match(r"an? |\w+ed ", last_clause) and not wording.startswith(last_clause):
        return "yes_no"
    words = WORD.findall(wording)
    return "topic" if len(words) <= 5 and sum(not is_content(word) for word in words) <= 1 else "fact"


def _ends_in_choice(clause: str) -> bool:
    """ "Is it red or blue?" wants one of the two, where "Is it safe for cats or dogs to eat?" wants a yes or a no."""
    return bool(re.search(r" or (?!not\b|more\b|less\b)(?:an? |the )?[\w-]+(?: [\w-]+)?$", clause))
