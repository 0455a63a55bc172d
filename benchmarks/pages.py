"""Seconds that each page of the dashboard takes on the server: all of its queries, masking and markup.

python benchmarks/pages.py FOLDER [--replies 100000]

An empty FOLDER is first filled with two weeks of traffic, scored by rules alone. To look at it afterwards:
reportcard dashboard --data FOLDER
"""

import argparse
import logging
import time
from functools import partial
from itertools import chain, islice
from statistics import median
from urllib.parse import parse_qsl

import streamlit as st
from fortnight import traces
from reportcard.dashboard.card.screen import show_reply
from reportcard.dashboard.views import latency_and_cost, overview, replies, versions

from reportcard.config import Settings
from reportcard.pipeline.drain import store_spans
from reportcard.pipeline.scoring import score_pending
from reportcard.pipeline.signals import update_signals
from reportcard.store.database import Store
from reportcard.store.selection import PRODUCTION, select_keys

ROUNDS = 10
VIEWS = [
    (overview.PAGE, ""),
    (replies.PAGE, ""),
    (replies.PAGE, "since=7d&check=pii"),
    (replies.PAGE, "search=hammock&page=100"),
    (replies.PAGE, "view=causes"),
    (latency_and_cost.PAGE, ""),
    (versions.PAGE, ""),
]


def fill(store: Store, count: int) -> None:
    remaining = traces(count)
    while spans := list(chain.from_iterable(islice(remaining, 2000))):
        store_spans(store, spans)
    score_pending(store, Settings(), rules_only=True)
    update_signals(store, Settings())


def time_pages(store: Store) -> None:
    with store.transaction() as db:
        keys = select_keys(db, PRODUCTION)
    print(f"{len(keys):,} replies; {ROUNDS} rounds after one to warm up")
    views = [(f"/{page.path}?{query}", page.show) for page, query in VIEWS]
    for address, show in [*views, ("a card", partial(show_reply, name=keys[len(keys) // 2]))]:
        st.query_params.from_dict(parse_qsl(address.partition("?")[2]))
        show(store, Settings())
        taken, cpu_before = [], time.process_time()
        for _ in range(ROUNDS):
            started = time.perf_counter()
            show(store, Settings())
            taken.append(time.perf_counter() - started)
        cpu_s = (time.process_time() - cpu_before) / ROUNDS
        print(f"  {address:36} median {median(taken):.2f} s, slowest {max(taken):.2f} s, CPU {cpu_s:.2f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder")
    parser.add_argument("--replies", type=int, default=100_000)
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)  # Streamlit warns at every call that no browser is attached.
    store = Store(arguments.folder)
    if not store.path.exists():
        fill(store, arguments.replies)
    time_pages(store)
