"""Stand-ins for models, whose every output is known."""

import zlib

import numpy as np
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

from qa import LanguageModel
from qa.generation.local import LocalModel
from qa.models.card import Card
from qa.models.decoder import Decoder
from qa.models.encoders import Embedder

STOP = 256
TEMPLATE = "{% for m in messages %}<{{ m.role }}>{{ m.content }}<|end|>{% endfor %}<assistant>"


def byte_tokenizer():
    """One token for each byte, so most characters outside ASCII span several."""
    tokenizer = Tokenizer(models.BPE({c: i for i, c in enumerate(sorted(pre_tokenizers.ByteLevel.alphabet()))}, []))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    tokenizer.add_special_tokens(["<|end|>"])
    return tokenizer


class ScriptedDecoder(Decoder):
    """`rule` maps the ids so far to the probabilities of some next ids. The others share what is left."""

    def __init__(self, rule):
        self.rule, self.held, self.passes, self.tokens_read = rule, [], 0, 0

    def forward(self, ids, start, last):
        assert start <= len(self.held)
        self.held = self.held[:start] + list(ids)
        self.passes += 1
        self.tokens_read += len(ids)
        rows = []
        for end in range(len(self.held) - last + 1, len(self.held) + 1):
            chances = self.rule(self.held[:end])
            row = np.full(STOP + 1, max(1e-12, 1 - sum(chances.values())) / (STOP + 1 - len(chances)))
            row[list(chances)] = list(chances.values())
            rows.append(np.log(row))
        return np.array(rows, dtype=np.float32)


def scripted_model(decoder, window=8192):
    card = Card(window=window, chat_template=TEMPLATE, stop_ids=[STOP])
    return LanguageModel(LocalModel("scripted", byte_tokenizer(), card, decoder))


def saying(text, probability=0.9, window=8192, quoting=(), form="fact"):
    """A model that answers every chat with `text`. Its decoder is kept as `.decoder`.

    Asked to quote, it takes the sentences in `quoting`, or else any one. It answers in the `form` given.
    """
    tokenizer = byte_tokenizer()

    def encoded(part):
        return bytes(tokenizer.encode(part).ids)

    reply, quotes = [*encoded(text), STOP], encoded("".join(f"Quote: {each}\n" for each in quoting))
    cue, quote, answer, opened = map(encoded, ("<assistant>", "Quote:", "Answer (", "):\n"))

    def rule(ids):
        said = bytes(min(each, 255) for each in ids).rpartition(cue)[2]
        if said.startswith(quote) and answer not in said:
            scripted = quotes.startswith(said) and quotes != said
            return {quotes[len(said)]: 0.99} if scripted else {answer[0]: 0.5, encoded("n")[0]: 1e-9}
        if said.startswith(quote) and opened not in said.partition(answer)[2]:
            return {encoded(form)[0]: 0.99}
        written = len(said.partition(answer)[2].partition(opened)[2] if said.startswith(quote) else said)
        return {reply[min(written, len(reply) - 1)]: probability}

    model = scripted_model(decoder := ScriptedDecoder(rule), window)
    model.decoder = decoder
    return model


def hashing_embedder(window=64):
    """Embeds a text as its bag of words, and lists in `.embedded` how long each text was."""
    tokenizer = Tokenizer(models.WordLevel({"?": 0}, unk_token="?"))
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()

    class Hashing(Embedder):
        def _embed(self, texts):
            self.embedded += texts
            vectors = np.full((len(texts), 64), 1e-3, dtype=np.float32)
            for row, text in enumerate(texts):
                for word in text.lower().split():
                    vectors[row, zlib.crc32(word.strip(".,?").encode()) % 64] += 1
            return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    embedder = Hashing(tokenizer, Card(window=window), None)
    embedder.embedded = []
    return embedder
