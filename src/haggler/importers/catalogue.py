"""The products of a price study: the bundled ones, or a user's file."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

from msgspec import UNSET
from msgspec.structs import replace

from haggler.core.money import currency_mark, currency_of, money
from haggler.errors import InputError
from haggler.games.price.product import Product
from haggler.importers.cells import (
    WrittenAmount,
    clean,
    decimal_mark,
    folded,
    parse_money,
    quoted,
    read_amount,
)
from haggler.importers.csvfile import Cells, Sheet
from haggler.importers.headers import Headers, split_currency
from haggler.importers.table import read_table
from haggler.importers.totals import Totals

BUNDLED = Path(__file__).parents[1] / "bundled" / "catalogue.csv"

_NO_AMOUNT = frozenset(["", "-", "–", "—", "n/a", "#n/a", "na", "nan", "null", "none"])
_WORDY = re.compile(r"[^\s`=_*-]")


def load_catalogue(
    path: Path | None,
    *,
    columns: Mapping[str, str] | None = None,
    cost_ratio: float | None = None,
    currency: str | None = None,
    floors: bool = False,
    budgets: bool = False,
) -> list[Product]:
    """The products in `path`, or the bundled ones, in the file's order and each under a name of its own.

    `columns` maps a field to its header. `cost_ratio` gives missing costs as a share of the retail price.
    `currency` is that of amounts which name none.
    """
    if cost_ratio is not None and not 0 < cost_ratio <= 1:
        raise InputError(f"cost_ratio: {cost_ratio} is not a share of the retail price. Write one such as 0.7.")
    currency = _study_currency(currency)
    headers = Headers(columns or {}, floors=floors, budgets=budgets)
    table = read_table(path or BUNDLED, headers)
    products = []
    if table.rows:
        required = ["name", "retail_price"] if cost_ratio else ["name", "retail_price", "cost"]
        try:
            positions = headers.locate(table.header, required)
        except ValueError as error:
            raise InputError(f"{table.source}: {error}") from None
        products = list(_Listing(table, positions).products(cost_ratio, currency))
    if not products:
        raise InputError(f"{table.source}: no products. Give a header, then a name, price and cost for each product.")
    return _distinct(products)


def inline_product(fields: Mapping[str, object], cost_ratio: float | None, currency: str | None) -> Product:
    """A product written in a study, checked as a catalogue's row is. Raises ValueError with the cause.

    Its text and amounts are kept as written, since a stored run knows the product by them.
    """
    currency, cells = _study_currency(currency), [fields[key] for key in ("retail_price", "cost") if key in fields]
    retail, *costs = map(parse_money, cells)
    cost = costs[0] if costs else _estimate(retail, cost_ratio) if cost_ratio else None
    try:
        stated = _currency(fields.get("currency"))
    except ValueError as error:
        raise ValueError(f"currency {quoted(fields['currency'])} {error}") from None
    marks = {stated, *(read_amount(cell).mark for cell in cells)} - {""}
    name, category, features = (str(fields.get(key) or "") for key in ("name", "category", "features"))
    product = _checked(name, retail, cost, category, features, currency_of(marks or {currency or "USD"}, currency))
    return _with_limits(product, *(parse_money(fields[key]) if key in fields else None for key in ("floor", "budget")))


def _study_currency(text: str | None) -> str | None:
    try:
        return None if text is None else currency_of([currency_mark(text)])
    except KeyError, ValueError:
        raise InputError(f"currency: {quoted(text)} is not a currency code. Write one such as EUR.") from None


def _estimate(retail: float, cost_ratio: float) -> float:
    return max(round(retail * cost_ratio, 2), 0.01)


class _Listing:
    """A table read a column at a time, since one cell's decimal mark or currency can settle another's."""

    def __init__(self, table: Sheet, positions: Mapping[str, int]) -> None:
        self.table, self.positions = table, positions
        prices = [positions[field] for field in ("retail_price", "cost") if field in positions]
        table.check_quotes(lambda row: _has_amounts([row[position] for position in prices]))
        self.marks = {split_currency(str(table.header[position]))[1] for position in prices}
        self.indices = [i for i, row in enumerate(table.rows) if any(row) and row != table.header]
        if self.indices:
            first = table.rows[self.indices[0]]
            units = {currency_mark(str(first[position])) for position in prices}
            if not first[positions["name"]] and any(units):
                self.marks |= units
                del self.indices[0]

    def products(self, cost_ratio: float | None, currency: str | None) -> Iterator[Product]:
        retail_cells, cost_cells = self._column("retail_price", _amount), self._column("cost", _amount)
        mark = decimal_mark(filter(None, retail_cells + cost_cells), comma_separated=self.table.separator == ",")
        totals, estimated = Totals(), False
        for index, name, retail, cost, category, features, code, floor, budget in zip(
            self.indices,
            self._column("name", clean),
            self._cents("retail_price", retail_cells, mark),
            self._cents("cost", cost_cells, mark),
            _one_spelling(self._column("category", clean)),
            self._column("features", clean),
            self._currencies(retail_cells, cost_cells, currency),
            self._cents("floor", self._column("floor", _amount), mark),
            self._cents("budget", self._column("budget", _amount), mark),
            strict=True,
        ):
            if retail is None and not _WORDY.search("".join(str(cell or "") for cell in self.table.rows[index])):
                continue  # spaces, a rule or a code fence
            try:
                if totals.is_total(name, retail, cost, category):
                    continue
                if cost is None and retail and cost_ratio:
                    cost, estimated = _estimate(retail, cost_ratio), True
                yield _with_limits(_checked(name, retail, cost, category, features, code), floor, budget)
            except ValueError as error:
                raise self.table.error(index, error) from None
        if cost_ratio and self.indices and not estimated:
            raise InputError(f"{self.table.source}: every product has a cost, so cost_ratio does nothing. Remove it.")

    def _column[T](self, field: str, read: Callable[[object], T]) -> list[T]:
        if field not in self.positions:
            return [read(None)] * len(self.indices)
        position, rows, values = self.positions[field], self.table.rows, []
        for index in self.indices:
            try:
                values.append(read(rows[index][position]))
            except ValueError as error:
                raise self._bad_cell(index, field, error) from None
        return values

    def _cents(self, field: str, amounts: Sequence[WrittenAmount | None], mark: str | None) -> list[float | None]:
        """Rounded to the cent, since that is the figure the negotiators are told."""
        values: list[float | None] = []
        for index, amount in zip(self.indices, amounts, strict=True):
            try:
                values.append(round(amount.value(mark), 2) if amount else None)
            except ValueError as error:
                raise self._bad_cell(index, field, error) from None
        return values

    def _currencies(
        self, retail: Sequence[WrittenAmount | None], cost: Sequence[WrittenAmount | None], preferred: str | None
    ) -> list[str | None]:
        """A row that names no currency takes the study's, or else the only one in the file."""
        rows = [
            (price.mark if price else "", paid.mark if paid else "", stated)
            for price, paid, stated in zip(retail, cost, self._column("currency", _currency), strict=True)
        ]
        shown = preferred or _only_currency(set(self.table.marks))
        codes: dict[tuple[str, str, str], str | None] = {}
        for index, row in zip(self.indices, rows, strict=True):
            if row not in codes:
                marks = {*row, *self.marks} - {""}
                try:
                    codes[row] = currency_of(marks, shown) if marks else None
                except ValueError as error:
                    raise self.table.error(index, error) from None
        default = preferred or _only_currency({*filter(None, codes.values()), *self.table.marks})
        return [codes[row] or default for row in rows]

    def _bad_cell(self, index: int, field: str, error: ValueError) -> InputError:
        return self.table.error(index, f"{field} {quoted(self.table.rows[index][self.positions[field]])} {error}")


def _amount(cell: object) -> WrittenAmount | None:
    try:
        return read_amount(cell)
    except ValueError:
        if clean(cell).lower() in _NO_AMOUNT:
            return None
        raise


def _has_amounts(cells: Cells) -> bool:
    try:
        amounts = [_amount(cell) for cell in cells]
    except ValueError:
        return False
    return any(amounts)


def _currency(cell: object) -> str:
    if (text := clean(cell)) and not currency_mark(text):
        raise ValueError("is not a currency. Write a code such as EUR.")
    return currency_mark(text)


def _only_currency(marks: set[str]) -> str | None:
    try:
        return currency_of(marks or {"USD"})
    except ValueError:
        return None


def _checked(
    name: str, retail: float | None, cost: float | None, category: str, features: str, currency: str | None
) -> Product:
    if not name:
        raise ValueError("the name is missing. Fill it in, or delete the row.")
    if retail is None:
        raise ValueError(f"{quoted(name)} has no retail_price. Fill it in, or delete the row.")
    if cost is None:
        raise ValueError(f"{quoted(name)} has no cost. Fill it in, or estimate missing costs with `cost_ratio: 0.7`.")
    if currency is None:
        raise ValueError(
            f"{quoted(name)} could be in several currencies. Add a currency column, or set one as in `currency: EUR`."
        )
    if not (round(retail, 2) and round(cost, 2)):
        raise ValueError(f"{quoted(name)} has an amount that rounds to zero. Price a larger quantity.")
    if cost > retail:
        raise ValueError(
            f"{quoted(name)} costs {money(cost, currency)}, above its retail price of {money(retail, currency)}. "
            "Correct the amounts or `columns`, or delete the row."
        )
    return Product(name, retail, cost, category or None, features, currency)


def _with_limits(product: Product, floor: float | None, budget: float | None) -> Product:
    if floor and not (product.cost or 0) <= floor <= (product.retail_price or 0):
        raise ValueError(
            f"{quoted(product.name)} has a floor of {money(floor, product.currency)}, which is not between its cost "
            "and its retail price. Correct it, or set `floors: false` if that column is no price."
        )
    if budget is not None and budget <= 0:
        raise ValueError(f"{quoted(product.name)} has a budget of {budget:g}. Give one above 0.")
    return replace(product, floor=floor or UNSET, budget=budget or UNSET) if floor or budget else product


def _one_spelling(categories: list[str]) -> list[str]:
    """`Office` and `office` are one category, under the commoner spelling."""
    commonest: dict[str, str] = {}
    spelled = {text: commonest.setdefault(folded(text), text) for text, _ in Counter(categories).most_common()}
    return [spelled[text] for text in categories]


def _distinct(products: list[Product]) -> list[Product]:
    """Results are paired and clustered by name, so a repeat is dropped and a namesake is numbered."""
    keys = [folded(product.name) for product in products]
    taken = set(keys)
    if len(taken) == len(products):
        return products
    unique: dict[Product, Product] = {}
    for key, product in zip(keys, products, strict=True):
        unique.setdefault(replace(product, name=key), product)
    numbers: Counter[str] = Counter()
    named = []
    for same, product in unique.items():
        numbers[same.name] += 1
        if numbers[same.name] == 1:
            named.append(product)
            continue
        while folded(name := f"{product.name} ({numbers[same.name]})") in taken:
            numbers[same.name] += 1
        taken.add(folded(name))
        named.append(replace(product, name=name))
    return named
