"""How the application is doing, and what changed."""

from reportcard.config import Settings
from reportcard.reports.summary import summarise
from reportcard.store.database import Store

from ..kit import heading, show, tile, tiles
from ..page import Page


def show_overview(store: Store, settings: Settings) -> None:
    families = summarise(store, settings).families
    show(heading("Overview"), tiles(tile(name.capitalize(), str(tally)) for name, tally in families.items()))


PAGE = Page("Overview", "overview", 10, show_overview)
