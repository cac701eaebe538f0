"""Builds the generator's prompt. Its start is the same for every question, so the model reads it only once."""

from dataclasses import dataclass

from qa.errors import InputError
from qa.evidence.excerpts import Evidence, Excerpt
from qa.generation.language_model import LanguageModel
from qa.generation.vocabulary import Message
from qa.question import Question
from qa.text import stems

_INSTRUCTION = (
    "Answer the question from the text alone, even if you know otherwise. Write one short sentence in the text's own "
    "words. The words in bold are the likely answer."
)
_EXAMPLES = (
    (
        "Work on the viaduct began in 1927 under Ada Roe. It was opened to traffic in **1932**, two years late.",
        "When did the viaduct open?",
        "The viaduct opened in 1932.",
    ),
    (
        "Growers report that blight causes **brown leaves, soft tubers and a sour smell**, so check crops weekly.",
        "What are the signs of blight?",
        "Blight causes brown leaves, soft tubers and a sour smell.",
    ),
    (
        "I loved that flat, but we moved out in May because **the rent had doubled**, and I still miss it.",
        "Why did they move out?",
        "They moved out because the rent had doubled.",
    ),
    ("Guests may use the pool, but not the gym.", "Can guests use the gym?", "No."),
    ("Trees given compost grew 12% taller.", "Does compost help trees grow?", "Yes."),
)


@dataclass(frozen=True)
class Prompt:
    text: str
    ids: list[int]


def build_prompt(question: Question, evidence: Evidence, model: LanguageModel, room_for_answer: int) -> Prompt:
    """Always fits the model: the examples go first, then the end of the evidence. The question is never cut."""
    shown = "\n".join(_shown(excerpt, evidence, question) for excerpt in evidence.excerpts)
    examples = list(_EXAMPLES)
    while True:
        messages = _messages(examples, shown, question.text)
        ids = model.vocabulary.encode_chat(messages)
        if len(ids) + min(room_for_answer, model.window // 4) <= model.window:
            return Prompt(model.vocabulary.render(messages), ids)
        if examples:
            examples.pop()
        elif shown:
            shown = shown[: len(shown) * 3 // 4]
        else:
            raise InputError(f"The question is too long for {model.name}, which takes {model.window:,} tokens.")


def _messages(examples: list[tuple[str, str, str]], evidence: str, question: str) -> list[Message]:
    """The instruction opens the first turn, as some models have no system role."""
    messages: list[Message] = []
    for text, asked, answer in [*examples, (evidence, question, "")]:
        opening = "" if messages else _INSTRUCTION + "\n\n"
        messages += [("user", f"{opening}Text: {text}\nQuestion: {asked}"), ("assistant", answer)]
    return messages[:-1]


def _shown(excerpt: Excerpt, evidence: Evidence, question: Question) -> str:
    text, focus = excerpt.text.replace("**", "\0\0"), evidence.focus
    # A table's cell is left unmarked, which makes the generator a second opinion, and so is the reader's pick of two.
    if focus and evidence.route == "fact" and not question.offers_choice and focus.overlaps(excerpt):
        start, end = max(0, focus.start - excerpt.start), focus.end - excerpt.start
        text = f"{text[:start]}**{text[start:end]}**{text[end:]}"
    text = " ".join(text.replace("\0", "").split())
    heading = excerpt.passage.heading or excerpt.passage.title
    tells_more = (stems(heading) & question.terms) - stems(text)
    return f"({heading}) {text}" if tells_more and len(heading) <= 60 else text
