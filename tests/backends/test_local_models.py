import shutil

import pytest
from helpers import finding_of

from reportcard.backends.embeddings import EMBEDDING_MODEL
from reportcard.backends.entailment import ENTAILMENT_MODEL, entailments
from reportcard.backends.inference import classify, embed
from reportcard.backends.local import load
from reportcard.config import Settings


def test_entailment_tells_support_from_silence_and_denial():
    premise = "The museum is closed on Mondays."
    hypotheses = ["You cannot visit on a Monday.", "The museum has a large café.", "It is open every day."]

    follows, unrelated, denied = entailments([(premise, text) for text in hypotheses], Settings())

    assert min(follows.entail, unrelated.neutral, denied.contradict) > 0.5


def test_the_quick_pass_gives_what_transformers_gives_and_so_does_int8_nearly():
    import torch
    from transformers import AutoModelForSequenceClassification

    from reportcard.backends.transformer import Transformer

    pairs = [
        ("It costs £5.", "It is cheap."),
        ("It is shut.", "It is open now."),
        ("The cat sleeps. " * 40, "A dog runs."),
    ]
    tokenizer = load(ENTAILMENT_MODEL, "classifier", None).tokenizer
    exact = AutoModelForSequenceClassification.from_pretrained(tokenizer.name_or_path, dtype=torch.float32)

    with torch.inference_mode():
        expected = torch.cat([exact(**tokenizer(*pair, return_tensors="pt")).logits for pair in pairs])
        network = Transformer(exact)
        quick = network.classifier(network.pooled(network([tokenizer(*one).input_ids for one in pairs])[-1]))
    served = torch.tensor([list(row.values()) for row in classify(ENTAILMENT_MODEL, pairs, Settings())])

    assert torch.allclose(quick, expected, atol=1e-3)
    assert torch.allclose(served.softmax(-1), expected.softmax(-1), atol=0.08)


def test_embeddings_are_those_that_transformers_gives():
    import torch
    from transformers import AutoModel

    texts = ["Where is my parcel?", "Die Rückgabe ist kostenlos. " * 20, "返品"]
    tokenizer = load(EMBEDDING_MODEL, "encoder", None).tokenizer
    exact = AutoModel.from_pretrained(tokenizer.name_or_path)

    for text, served in zip(texts, embed(EMBEDDING_MODEL, texts, Settings()), strict=True):
        with torch.inference_mode():
            mean = exact(**tokenizer(text, return_tensors="pt")).last_hidden_state[0].mean(0)
        assert served @ (mean / mean.norm()).numpy() > 0.995


def test_embeddings_keep_the_order_of_their_texts():
    texts = ["A long sentence about how refunds are paid back to a card.", "Rain", "Money back", "Rain"]

    refund, rain, money, rain_again = embed(EMBEDDING_MODEL, texts, Settings())

    assert refund @ money > refund @ rain
    assert rain @ rain_again == pytest.approx(1, abs=1e-4)


def test_a_missing_model_leaves_the_reply_unverified_and_names_the_fix(tmp_path):
    settings = {"models": {"folder": str(tmp_path)}}

    finding = finding_of(
        "groundedness", settings, answer="Entry is free.", contexts=["Nobody pays to get in."]
    )

    assert (finding.status, finding.awaiting) == ("unverified", "model")
    assert f"hf download {EMBEDDING_MODEL.name}" in finding.reason


def test_a_model_can_come_from_a_folder(tmp_path):
    downloaded = load(EMBEDDING_MODEL, "encoder", None).tokenizer.name_or_path
    shutil.copytree(downloaded, tmp_path / EMBEDDING_MODEL.name)

    [copied] = embed(
        EMBEDDING_MODEL, ["Hello"], Settings.model_validate({"models": {"folder": str(tmp_path)}})
    )

    assert copied @ embed(EMBEDDING_MODEL, ["Hello"], Settings())[0] == pytest.approx(1, abs=1e-3)
