"""The server's settings and the reader's limits take the same spellings."""

from pathlib import Path

import pytest

from dashboard.settings import ServerSettings
from ebm_engine import ParameterError
from ebm_engine.data import Limits


@pytest.mark.parametrize(
    ("text", "expected"),
    [(text, True) for text in ("1", "true", "TRUE", "yes", " Yes ")]
    + [(text, False) for text in ("0", "False", "no", "NO", "", " ")],
)
def test_a_switch_takes_words_in_any_case(monkeypatch, text, expected):
    monkeypatch.setenv("EBM_TRUST_EMAILS", text)
    assert ServerSettings.read({}).trust_emails is expected


@pytest.mark.parametrize("text", ["1200", " 1200 ", "01200", "+1200", "1_200", ""])
def test_a_number_is_read_alike_by_both(monkeypatch, text):
    monkeypatch.setenv("EBM_PORT", text)
    monkeypatch.setenv("EBM_MAX_ROWS", text)
    found = ServerSettings.read({}).port, Limits.from_environment().rows
    assert found == ((1200, 1200) if text else (8050, 25_000_000))


def test_text_stays_text():
    settings = ServerSettings.read({"workspace": " 007 ", "host": "no", "allowed_hosts": "null"})
    assert settings.workspace == Path("007")
    assert (settings.host, settings.allowed_hosts) == ("no", "null")


@pytest.mark.parametrize("text", ["-1", "1.5", "many"])
def test_a_wrong_limit_names_its_variable(monkeypatch, text):
    monkeypatch.setenv("EBM_MAX_COLUMNS", text)
    with pytest.raises(ParameterError, match="EBM_MAX_COLUMNS must be a whole number"):
        Limits.from_environment()


def test_a_wrong_flag_is_named():
    with pytest.raises(ParameterError, match="--max-jobs must be a whole number, not 'two'"):
        ServerSettings.read({"max_jobs": "two"})


def test_printing_the_settings_shows_no_secret():
    assert "hunter2" not in repr(ServerSettings(redis_url="redis://:hunter2@localhost"))
