"""Invents values to stand in for personal data. They follow the order of asking, not the real values."""

import re
from string import ascii_lowercase, ascii_uppercase, digits

from faker import Faker
from stdnum import iban, luhn

from reportcard.privacy.entity import Entity


class Pseudonymizer:
    def __init__(self) -> None:
        self._fake = Faker("en_US")
        self._fake.seed_instance(0)
        self._chosen: dict[str, str] = {}

    def of(self, found: Entity, written: str) -> str:
        if found.kind == "name":
            # Word by word, so that "Ms Okoro" stays the same person as "Tamsin Okoro".
            return re.sub(r"[^\W_]+", lambda word: self._name(word[0].lower(), found), written)
        if found.value not in self._chosen:
            self._chosen[found.value] = self._invent(found, written)
        return self._chosen[found.value]

    def _name(self, word: str, found: Entity) -> str:
        while self._chosen.get(word, word).lower() == word:
            is_given = found.value.split()[:1] == [word]
            self._chosen[word] = self._fake.first_name() if is_given else self._fake.last_name()
        return self._chosen[word]

    def _invent(self, found: Entity, written: str) -> str:
        match found.kind:
            case "e-mail address":
                return self._fake.safe_email()
            case "street address":
                return f"{self._fake.random_int(1, 199)} {self._fake.last_name()} Street"
            case "date of birth":
                return f"{self._fake.random_int(1, 28)} March {self._fake.random_int(1950, 1999)}"
            case "IP address":
                return f"203.0.113.{self._fake.random_int(1, 254)}"
            case "phone number":
                # 555-01xx is kept free for fiction.
                return f"+1 202 555 01{self._fake.random_int(0, 99):02}"
            case "card number":
                body = self._fake.numerify("400000#########")
                return f"{body}{luhn.calc_check_digit(body)}"
            case "account number" if iban.is_valid(written, check_country=False):
                return self._fake.iban()
        return "".join(map(self._like, written))

    def _like(self, character: str) -> str:
        if not character.isalnum():
            return character
        alphabet = (
            digits if character.isdigit() else ascii_uppercase if character.isupper() else ascii_lowercase
        )
        return str(self._fake.random.choice(alphabet))
