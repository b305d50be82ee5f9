"""What the headings of stock lists usually mean."""

import re
from enum import Enum, auto
from typing import NamedTuple

from epcaw_sim.scenario.inventory.table import Row
from epcaw_sim.scenario.inventory.words import words_of


class Sort(Enum):
    PLAIN = auto()
    NAME = auto()  # a product's variants share it
    RECOUNT = auto()  # blank or 0 in the rows that a count has not reached yet
    LOOSE = auto()  # it only holds a usual word, and may mean something else
    DOUBTFUL = auto()  # it usually means something else


class HeadingMatch(NamedTuple):
    column: int  # from 0
    rank: int  # the lower, the likelier
    sort: Sort


_LONGEST_HEADING = 100
_UNIT = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_CODE = "(code|id|no|nr|num|number|nummer|ref|reference)"
_LABEL = f"({_CODE}|name)?"
_AMOUNT = "(quantity|qty|qoh|count|stock|onhand|instock|units)"
_COUNT = "(counted|(cycle|stock|physical)?count|stocktake|inventory|audit(ed)?|checked|verified)"
_GOODS = "(product|item|part|article|material|artikel|produkt|produit|producto|articulo)"
_ANY_AMOUNT = (
    "(?!.*(min|max|order|reserv|alloc|pack|case|unit|safety|transit|sold))"
    ".*(quantity|qty|qoh|onhand).*"
)
_FLOW = (
    "(?!(in|out)(qty|quantity)|(qty|quantity)(in|out)$|.*(open|begin|initial|new|commit|incoming"
    "|outgoing|inward|outward|receiv|issued|shipped|forecast|project|damag|diff|variance|value))"
)

# Headings with no case, spaces, accents or punctuation. An earlier pattern is preferred.
_USUAL = {
    "product": (
        (f"({_GOODS}|variant|seller)?sku{_CODE}?", Sort.PLAIN),
        (f"({_GOODS}|stock){_CODE}", Sort.PLAIN),
        (_GOODS, Sort.NAME),
        (f"{_GOODS}name", Sort.NAME),
        (f"{_GOODS}description", Sort.NAME),
        ("code|codigo|reference|barcode|upc|ean|gtin", Sort.PLAIN),
        ("name|title|bezeichnung|designation", Sort.NAME),
        ("description", Sort.NAME),
        (f"({_GOODS}(id)?)?(internalreference|defaultcode)|ipn|mpn", Sort.PLAIN),
        (f"{_GOODS}(id|service|variant)?(display|full)?(name|title)|productservice", Sort.NAME),
        ("model(name)?", Sort.NAME),
        ("(entry|display|asset|hb)name|nom|nombre", Sort.NAME),
        ("handle|asset(tag)?", Sort.NAME),
    ),
    "location": (
        (f"zone{_LABEL}", Sort.PLAIN),
        (f"(bin|storage|stock|shelf|warehouse)location{_LABEL}", Sort.PLAIN),
        (f"(location|loc|locator){_LABEL}|lagerplatz|lagerort|emplacement|ubicacion", Sort.PLAIN),
        *((f"{word}{_LABEL}", Sort.PLAIN) for word in ("area", "room", "aisle", "(storage)?bin")),
        *((f"{word}{_LABEL}", Sort.PLAIN) for word in ("rack", "shelf", "(slot|place)")),
        (f"position{_LABEL}", Sort.DOUBTFUL),
        (f"(warehouse|site|store|stockroom){_LABEL}|lager|standort|almacen", Sort.PLAIN),
        (f"source{_LABEL}", Sort.DOUBTFUL),
        (f"(inventory|item|current|sub|hb)location{_LABEL}|sloc|storloc", Sort.PLAIN),
        ("location(id)?((complete|display|full)?name|path)", Sort.PLAIN),
        (f"(default|primary|preferred|home|pick(ing)?)(location|bin){_LABEL}", Sort.PLAIN),
        ("(primary)?folder", Sort.PLAIN),
        ("subfolder(level1)?", Sort.PLAIN),
        (f"(plant|depot|branch|facility|outlet|subinventory){_LABEL}", Sort.PLAIN),
    ),
    "quantity": (
        (f"(physical|counted|actual){_AMOUNT}|{_AMOUNT}counted", Sort.RECOUNT),
        (f"{_AMOUNT}?(onhand|instock){_AMOUNT}?|qoh|soh", Sort.PLAIN),
        ("quantity|qty|menge|bestand|anzahl|quantite|qte|cantidad|existencias", Sort.PLAIN),
        (f"(current|total|inventory|stock)?{_AMOUNT}(level)?|balance|pieces|pcs", Sort.PLAIN),
        (f"{_AMOUNT}?(available|unrestricted(use)?){_AMOUNT}?", Sort.PLAIN),
        (f"(bal|balance|closing|ending)({_AMOUNT}|balance)|{_AMOUNT}balance", Sort.PLAIN),
        (f"(location|bin|warehouse)onhand|inventoried{_AMOUNT}|lagerbestand", Sort.PLAIN),
        (_FLOW + _ANY_AMOUNT, Sort.LOOSE),
        (_ANY_AMOUNT, Sort.DOUBTFUL),
    ),
    "counted": (
        (f"(date(of)?)?last{_COUNT}(date|time|at|on)?", Sort.PLAIN),
        (f"date(of)?{_COUNT}|{_COUNT}(date|time|at|on)|counted", Sort.PLAIN),
        (
            "zahldatum|inventurdatum|letzte(zahlung|inventur)|dernier(comptage|inventaire)"
            "|dated?inventaire|ultimo(re)?c(onteo|uento)",
            Sort.PLAIN,
        ),
        (
            "(?!.*(next|due|account|discount)).*(last.*count(ed)?(at|on)?|count(ed)?date)",
            Sort.LOOSE,
        ),
        ("(date)?(last)?(modified|updated?|seen)(date|at|on)?", Sort.PLAIN),
        ("date|asof(date)?|datum|fecha", Sort.PLAIN),
    ),
    "variant": (
        (
            "(option|attribute)[0-9]?(values?)?|(variant|variation)(name|title|values?)?"
            "|colou?r|size|farbe|grosse|couleur|taille|talla",
            Sort.PLAIN,
        ),
    ),
}
_PATTERNS = {
    role: [(re.compile(usual), sort) for usual, sort in each] for role, each in _USUAL.items()
}


class Headings:
    """A row, read as a header."""

    def __init__(self, row: Row | None) -> None:
        headings = [cell.strip()[:_LONGEST_HEADING] for cell in (row.cells if row else ())]
        self._whole = [_squeezed(heading) for heading in headings]
        self._bare = [_squeezed(_UNIT.sub("", heading)) for heading in headings]  # with no `(pcs)`

    def candidates(self, role: str, given: str | None = None) -> list[HeadingMatch]:
        """The columns that could have this role, the likeliest first."""
        if given is not None:
            wanted = _squeezed(given)
            named = (column for column, name in enumerate(self._whole) if given and name == wanted)
            return [HeadingMatch(column, 0, Sort.PLAIN) for column in named]
        found: dict[int, HeadingMatch] = {}
        for rank, (pattern, sort) in enumerate(_PATTERNS[role]):
            for column, name in enumerate(self._bare):
                if pattern.fullmatch(name):
                    found.setdefault(column, HeadingMatch(column, rank, sort))
        return list(found.values())


def _squeezed(heading: str) -> str:
    return "".join(words_of(heading)) or heading.strip()
