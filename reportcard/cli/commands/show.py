"""`reportcard show`"""

from typing import Annotated

import typer

from reportcard.cli.options import ConfigOption, DataOption, RevealOption

app = typer.Typer()


@app.command()
def show(
    reply: Annotated[str, typer.Argument(metavar="ID", help="A reply's id, key or trace id.")],
    every_check: Annotated[
        bool, typer.Option("--all", help="Also say why each check that did not apply had nothing to check.")
    ] = False,
    reveal: RevealOption = False,
    data: DataOption = None,
    config: ConfigOption = None,
) -> None:
    """Show one report card, with its evidence."""
    from reportcard.cli.card_view import print_card, print_matches
    from reportcard.cli.workspace import open_workspace
    from reportcard.errors import InputError
    from reportcard.reports.cards import find_cards, masked

    store, settings = open_workspace(data, config)
    cards = [card if reveal else masked(card, settings) for card in find_cards(store, settings, reply)]
    if not cards:
        raise InputError(f'{store.folder} holds no reply "{reply}". `reportcard cards` lists them.')
    if len(cards) == 1:
        print_card(cards[0], every_check=every_check)
    else:
        print_matches(reply, cards)
