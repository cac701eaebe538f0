"""Builds the generator's prompt. Its start is the same for every question, so the model reads it only once."""

from collections.abc import Callable, Iterator
from functools import partial

from qa.errors import InputError
from qa.evidence.excerpts import Evidence, Excerpt
from qa.generation.language_model import LanguageModel
from qa.generation.prompts import Message, Prompt
from qa.question import Question
from qa.text import stems

Template = Callable[[str, str], list[Message]]
"""Makes the chat from the evidence's text and the question."""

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


def own_chat(context: str, question: str, examples: int = len(_EXAMPLES)) -> list[Message]:
    """Candor's own template. The instruction opens the first turn, as some models have no system role."""
    messages: list[Message] = []
    for text, asked, answer in [*_EXAMPLES[:examples], (context, question, "")]:
        opening = "" if messages else _INSTRUCTION + "\n\n"
        messages += [("user", f"{opening}Text: {text}\nQuestion: {asked}"), ("assistant", answer)]
    return messages[:-1]


def build_prompt(
    question: Question, evidence: Evidence, model: LanguageModel, room_for_answer: int, template: Template = own_chat
) -> Prompt:
    """Always fits the model: the examples go first, then the end of the evidence. The question is never cut."""
    excerpts = [*map(Excerpt.whole, evidence.context)] or evidence.excerpts
    context = "\n".join(_shown(excerpt, evidence, question) for excerpt in excerpts)
    for chat, shown in _ever_shorter(template, context):
        if prompt := model.prompt(chat(shown, question.text), room_for_answer):
            model.expect(prompt, [chat("A", "A"), chat("b", "b")])
            return prompt
    raise InputError(f"The question is too long for {model.name}, with the rest of the prompt.")


def _ever_shorter(template: Template, context: str) -> Iterator[tuple[Template, str]]:
    yield template, context
    for examples in reversed(range(len(_EXAMPLES))) if template is own_chat else ():
        yield (template := partial(own_chat, examples=examples)), context
    while context:
        yield template, (context := context[: len(context) * 3 // 4])


def _shown(excerpt: Excerpt, evidence: Evidence, question: Question) -> str:
    text, focus = excerpt.text.replace("**", "\0\0"), evidence.focus
    # A table's cell is left unmarked, which makes the generator a second opinion, and so is the reader's pick of two.
    if focus and evidence.is_span and not question.offers_choice and focus.overlaps(excerpt):
        start, end = max(0, focus.start - excerpt.start), focus.end - excerpt.start
        text = f"{text[:start]}**{text[start:end]}**{text[end:]}"
    text = " ".join(text.replace("\0", "").split())
    heading = excerpt.passage.heading or excerpt.passage.title
    tells_more = (stems(heading) & question.terms) - stems(text)
    return f"({heading}) {text}" if tells_more and len(heading) <= 60 else text
