import pytest


@pytest.fixture
def facts(tmp_path):
    """A table of facts, named by the settings of the test's folder."""
    (tmp_path / "reportcard.toml").write_text('[facts]\ntable = "facts.csv"\n')
    path = tmp_path / "facts.csv"
    path.write_text(
        "topic,topic_words,scope,scope_words,value\n"
        "joining_fee,joining fee,adult,adult;adults,£25\n"
        "joining_fee,joining fee,student,student;students,£10\n",
        encoding="utf-8",
    )
    return path
