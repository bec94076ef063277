"""What a Foundry test can assert, and which word of which view shows a value of the model.

A binding's readers are code, so the word is found by changing the contracts' answers one word at
a time until the reader gives the value that is wanted.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from referee.chain.abi.codec import decode_words, encode_words
from referee.fuzz.scripting.recorder import Answers, Question, Recorder
from referee.spec.views import Values

WORD = 1 << 256
# A list that the contracts return may be shorter than it should be.
_SPARE_WORDS = 16


class Place(NamedTuple):
    question: Question
    word: int


class Shows(NamedTuple):
    """A word of a view, or with no `place` of the last call's answer, is within `slack`."""

    subject: str
    place: Place | None
    expected: int
    said: str = ""
    is_address: bool = False
    slack: int = 0


class Answered(NamedTuple):
    """A view answers, or fails to."""

    subject: str
    question: Question
    expected: bool


class Gains(NamedTuple):
    subject: str
    token: int
    account: int
    expected: int
    said: str
    slack: int = 0


class Covers(NamedTuple):
    """An account's tokens are at least the sum of what the views say that it owes."""

    subject: str
    token: int
    account: int
    debts: Sequence[Place]


Check = Shows | Answered | Gains | Covers


class Probe:
    """One reading of a view, which can be repeated on altered answers."""

    def __init__(self, recorder: Recorder, read: Callable[[], Values | None]) -> None:
        self._recorder, self._read = recorder, read
        with recorder.answering({}) as answers:
            self.actual = read()
        self.answers: Answers = answers

    def words(self, spare: int = 0) -> Iterator[tuple[Place, int]]:
        for question, answer in self.answers.items():
            if answer is not None:
                for index, word in enumerate((*_words(answer), *[0] * spare)):
                    yield Place(question, index), word

    def with_word(self, place: Place, word: int) -> Values | None:
        words = list(_words(self.answers[place.question] or b""))
        words += [0] * (place.word + 1 - len(words))
        words[place.word] = word % WORD
        return self._with_answer(place.question, encode_words(*words))

    def locate(self, index: int, expected: int, guesses: Iterable[int]) -> tuple[Place, int] | None:
        """The word behind a field, and what it must be for the field to be `expected`.

        `guesses` are for a field that only tells whether a word is the right one.
        """
        assert self.actual is not None
        gap = expected - self.actual[index]
        for place, word in (*self.words(), *self.words(_SPARE_WORDS)):
            if self._decides(place, word + gap, index, expected):
                return place, (word + gap) % WORD
        for guess in guesses:
            for place, _ in self.words():
                if self._decides(place, guess, index, expected):
                    return place, guess
        return None

    def should_fail(self, index: int, expected: int) -> Question | None:
        """The view that must not answer, for a field to be `expected`."""
        for question in self.answers:
            if (values := self._with_answer(question, None)) and values[index] == expected:
                return question
        return None

    def _decides(self, place: Place, word: int, index: int, expected: int) -> bool:
        """A word that packs other values as well could be right in more ways than one."""

        def gives(word: int) -> bool:
            values = self.with_word(place, word)
            return values is not None and values[index] == expected

        return gives(word) and not any(gives(word ^ 1 << bit) for bit in (0, 64, 128, 192, 255))

    def _with_answer(self, question: Question, answer: bytes | None) -> Values | None:
        try:
            with self._recorder.answering({**self.answers, question: answer}):
                return self._read()
        except Exception:
            return None  # A binding need not cope with answers that no contract gave.
        finally:
            # A reader may remember what it last saw.
            with self._recorder.answering(self.answers):
                self._read()


def _words(answer: bytes) -> Values:
    return decode_words(answer[: len(answer) // 32 * 32])
