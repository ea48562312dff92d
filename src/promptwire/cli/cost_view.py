"""`cost` as a table, and `cost --edit` as Markdown."""

import re
from collections import defaultdict

from promptwire.cli.output import say, shown
from promptwire.cli.quantities import money
from promptwire.cli.table import print_table
from promptwire.reports.cost.breaks import Break
from promptwire.reports.cost.edit import EditCost
from promptwire.reports.cost.report import Charge, Cost
from promptwire.text.display import plural

_SOURCES_SHOWN, _PLACES_SHOWN, _REQUESTS_SHOWN = 25, 10, 6


def print_cost(cost: Cost, everything: bool = False) -> None:
    about = "~" if cost.estimated else ""
    total = [
        plural(cost.requests, "request") + (f" and {plural(cost.side_calls, 'side call')}" if cost.side_calls else "")
    ]
    cached = f" ({cost.cached_tokens / cost.prompt_tokens:.0%} cached)" if cost.cached_tokens else ""
    total.append(f"{about}{cost.prompt_tokens:,} prompt tokens{cached}")
    if cost.dollars is not None:
        total.append(about + money(cost.dollars))
    if cost.dollars_per_day is not None:
        total.append(f"{about}{money(cost.dollars_per_day)} a day")
    say((", ".join(total), "bold"))
    sources = cost.sources if everything else cost.sources[:_SOURCES_SHOWN]
    if sources or cost.others:
        say()
        _print_charges([*sources, *cost.others])
        say(("Tokens are for an average request. Each source's share is an estimate.", "dim"))
    if len(sources) < len(cost.sources):
        say((f"{len(cost.sources) - len(sources):,} smaller sources are not shown; `--all` lists them.", "dim"))
    say()
    _print_breaks(cost.breaks, cost.requests + cost.side_calls, everything)
    if cost.notes:
        say()
    for note in cost.notes:
        say((note, "yellow"))


def _price(dollars: float | None, times: int = 1) -> str:
    return "-" if dollars is None else money(dollars * times)


def _source(charge: Charge) -> str:
    only = f" ({', '.join(charge.harnesses)} only: {plural(charge.requests, 'request')})" if charge.harnesses else ""
    return (shown(charge.path) if charge.path else f"({charge.name})") + only


def _print_charges(charges: list[Charge]) -> None:
    columns = {
        "always on": [f"{each.always_on_tokens:,}" if each.always_on_tokens else "-" for each in charges],
        "conditional": [f"{each.conditional_tokens:,}" if each.conditional_tokens else "-" for each in charges],
    }
    if any(each.dollars_per_request is not None for each in charges):
        columns["per 1,000 requests"] = [_price(each.dollars_per_request, 1000) for each in charges]
    if charges[0].tokens_per_day is not None:
        columns["tokens a day"] = [f"{each.tokens_per_day:,}" for each in charges]
    if any(each.dollars_per_day is not None for each in charges):
        columns["a day"] = [_price(each.dollars_per_day) for each in charges]
    columns["source"] = [_source(each) for each in charges]
    print_table(list(columns), list(zip(*columns.values(), strict=True)), right=range(len(columns) - 1))


def _print_breaks(breaks: list[Break], requests: int, everything: bool) -> None:
    if not breaks:
        say("No cache break." if requests > 1 else "Cache breaks show only between two requests.")
        return
    say((f"{plural(len(breaks), 'cache break')}, {_lost(breaks)}", "bold"))
    groups: dict[tuple[str, str], list[Break]] = defaultdict(list)
    for each in breaks:
        groups[shown(each.path, each.line) if each.path else "", each.reason].append(each)
    ranked = sorted(groups.items(), key=lambda group: -sum(each.tokens for each in group[1]))
    for (place, reason), group in ranked if everything else ranked[:_PLACES_SHOWN]:
        ids = [str(each.request) for each in group]
        if not everything and len(ids) > _REQUESTS_SHOWN:
            ids[_REQUESTS_SHOWN - 1 :] = [f"and {len(ids) - _REQUESTS_SHOWN + 1:,} more"]
        requests_named = f"request{'s' if len(group) > 1 else ''} {', '.join(ids)}"
        say("  ", (f"{place}: " if place else "", "cyan"), f"{reason}, {_lost(group)} in {requests_named}")
        say((f"    {group[0].detail}", "dim"))
    if not everything and len(ranked) > _PLACES_SHOWN:
        say((f"  and {len(ranked) - _PLACES_SHOWN:,} more places; `--all` lists them", "dim"))


def _lost(breaks: list[Break]) -> str:
    about = "~" if any(each.estimated for each in breaks) else ""
    dollars = sum(each.dollars or 0 for each in breaks)
    return f"{about}{sum(each.tokens for each in breaks):,} tokens" + (f" ({money(dollars)})" if dollars else "")


def _code(text: str) -> str:
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    padding = " " if len(fence) > 1 else ""
    return fence + padding + " ".join(text.split()).replace("|", "\\|") + padding + fence


def print_edit_cost(edit: EditCost, ref: str) -> None:
    say(f"### Prompt cost of the change since {_code(ref)}\n")
    period = f" over {edit.days:,.1f} days" if edit.days and edit.days >= 1 else ""
    names = ", ".join(_code(shown(path)) for path in edit.unsent)
    unsent = names and f" Not priced, since no recorded request held the changed part: {names}."
    if not edit.files:
        say(f"It changes no text that was sent in the {plural(edit.requests, 'recorded request')}.{unsent}")
        return
    say("| Source | Tokens a request | Requests that hold the change |\n|---|--:|--:|")
    for file in edit.files:
        say(f"| {_code(shown(file.path))} | {file.tokens_per_request:+,.0f} | {file.requests:,} of {edit.requests:,} |")
    say()
    verb = "Saves" if edit.saved_tokens_per_request >= 0 else "Adds"
    effect = [f"{abs(edit.saved_tokens_per_request):,.0f} tokens a request"]
    if edit.saved_tokens_per_day is not None:
        effect.append(f"{abs(edit.saved_tokens_per_day):,.0f} a day")
    say(f"- **{verb}** {', '.join(effect)}.")
    if edit.saved_dollars_per_day is not None:
        label = "Saving" if edit.saved_dollars_per_day >= 0 else "Extra cost"
        sends = f"a day's traffic is worth {edit.full_price_sends_per_day:,.1f} full-price sends of this text"
        say(f"- **{label}:** {money(abs(edit.saved_dollars_per_day))} a day; {sends}.")
    if edit.rewrite_tokens is not None:
        dollars = f" ({money(edit.rewrite_dollars)})" if edit.rewrite_dollars is not None else ""
        caches = plural(edit.live_caches, "live cache")
        say(f"- **One-time cost:** {edit.rewrite_tokens:,} uncached tokens{dollars}, to rewrite {caches}.")
    if edit.days_to_repay is not None:
        say(f"- **Repays in** {edit.days_to_repay:,.2f} days.")
    elif edit.saved_tokens_per_request <= 0:
        say("- **Never repays** in tokens, so it has to earn its place in the replies.")
    say(
        f"\nEstimated from {plural(edit.requests, 'recorded request')}{period}.{unsent}", *(f" {n}" for n in edit.notes)
    )
