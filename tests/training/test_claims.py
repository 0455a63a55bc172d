import json
import subprocess
import sys
from pathlib import Path

from safetensors.numpy import load_file

from reportcard.backends.claims import ENGLISH

ROOT = Path(__file__).parents[2]
SCENARIO = """### ferry en
SRC: A ticket costs €12. Bicycles travel free.
Q: What do two tickets cost?
c| Good question!
d 1,q| That comes to €24.
s 1| Bikes go at no charge.
x| Bikes cost extra.
u offers| I can add a free lunch.
"""


def train(folder, text):
    (folder / "ferry.txt").write_text(text)
    reply = {"answer": "Dogs go free.", "contexts": ["Dogs need a ticket."], "label": "fail"}
    (folder / "replies.jsonl").write_text(json.dumps(reply))
    options = ["--claims", folder, "--checkpoint", folder / "saved.pt", "--output", folder / "adapter"]
    command = [sys.executable, "-m", "training.train_claims", "english", *options]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True)


def test_training_gives_an_adapter_like_the_one_that_ships(tmp_path):
    done = train(tmp_path, SCENARIO)

    assert done.returncode == 0, done.stderr
    trained, shipped = load_file(tmp_path / "adapter"), load_file(ENGLISH.file)
    assert {name: one.shape for name, one in trained.items()} == {
        name: one.shape for name, one in shipped.items()
    }
    assert trained["layers.0.query.up.weight"].any()


def test_every_labelled_sentence_can_be_read():
    count = "from training.scenarios import scenarios; print(sum(len(one.lines) for one in scenarios()))"

    done = subprocess.run([sys.executable, "-c", count], cwd=ROOT, capture_output=True, text=True, check=True)

    assert int(done.stdout) >= 15_000
