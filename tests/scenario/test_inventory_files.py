import re
from datetime import date

import pytest

from epcaw_sim.errors import InputError
from epcaw_sim.scenario.inventory.reading import read_inventory
from epcaw_sim.scenario.inventory.settings import InventorySettings

CLEAN = """SKU,Location,Quantity,Last counted
café,RM1-R1,1200,2025-03-14
nut,RM2-R1,0,2025-01-02
"bolt, M8",RM2-R2,2.5,2025-02-01
café,RM3,7,2024-12-31
"""
ITEMS = (
    ("café", "RM1-R1", date(2025, 3, 14)),
    ("café", "RM3", date(2024, 12, 31)),
    ("bolt, M8", "RM2-R2", date(2025, 2, 1)),
)


@pytest.fixture
def read(tmp_path):
    def read_saved(content, **keys):
        path = tmp_path / "my stock.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_inventory(path, InventorySettings(**keys))

    return read_saved


def parted_by(separator):
    return re.sub(r",(?! )", separator, CLEAN)


def dated(*dates):
    return "sku;bin;counted\n" + "".join(f"p{n};A;{text}\n" for n, text in enumerate(dates))


SAVED = {
    "clean": CLEAN,
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "Unicode text from Excel": parted_by("\t").replace("\n", "\r\n").encode("utf-16"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "German Excel": "sep=;\n" + parted_by(";").replace("1200", "1.200").replace("2.5", "2,5"),
    "German headings": "Artikel-Nr.,Lagerplatz,Menge (Stk),Zähldatum" + CLEAN[CLEAN.index("\n") :],
    "bars": parted_by("|"),
    "thousands": CLEAN.replace("1200", '"1,200.00"').replace(",7,", ",7\u202f000 pcs,"),
    "spaces": parted_by(", ").replace("\n", "  \n"),
    "title": "Stock, by location\nPrinted 3 May\n\n,,,\n" + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n,,,\n\n"),
    "trailing separators": CLEAN.replace("\n", ",,\n"),
    "letter case": CLEAN.replace("Last counted", "LAST_COUNTED").replace("café,RM3", "CAFÉ,RM3"),
    "decomposed accent": CLEAN.replace("café,RM3", "cafe\u0301,RM3"),
    "kept as text": CLEAN.replace("RM3", '="RM3"'),
    "wide digits": CLEAN.replace("1200", "１２００"),
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_a_file_as_people_save_it_gives_the_clean_files_items(read, content):
    reading = read(content)
    assert reading.inventory.items == ITEMS
    assert [(row.product, row.reason) for row in reading.left_out] == [("nut", "its quantity is 0")]


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        ("x,A,0.00,", "its quantity is 0"),
        ("x,A,0e5,", "its quantity is 0"),
        ("x,A,-3,", "negative"),
        ("x,A,(3),", "negative"),
        ("x,A,3-,", "negative"),
        ("x,A,,", "no quantity"),
        ("x,A", "no quantity"),
        ("x,A,some,", "not a number"),
        ("x,NULL,3,", "no location"),
        (",A,3,", "no product"),
        ("Total:,all,9,", "a total"),
        ("bolt, M8,A,3,2025-01-01", "more cells than the header"),
        ("SKU,Location,Quantity,Last counted", "repeats the header"),
        ("x" * 201 + ",A,3,", "limit of 200 characters"),
    ],
)
def test_a_row_that_is_left_out_is_listed_with_its_line_and_reason(read, row, reason):
    reading = read(f"{CLEAN}\n{row}\n")
    assert reading.inventory.items == ITEMS
    assert reading.left_out[-1].line == 7
    assert reason in reading.left_out[-1].reason


def test_a_products_rows_beyond_64_are_left_out(read):
    reading = read("sku,bin\n" + "x,A\n" * 66)
    assert len(reading.inventory.items) == 64
    assert [row.line for row in reading.left_out] == [66, 67]


def test_a_quoted_cell_may_span_lines(read):
    reading = read('sku,bin,qty\n"two\nlines",A,1\nx,A,0\n')
    assert (reading.inventory.items[0].product, reading.left_out[0].line) == ("two lines", 4)


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("Name,Item No.,Warehouse,Bin Code,Qty Reserved,Qty on Hand,Expiry date", (2, 4, 6, None)),
        ("Updated at,Last count date,Product,Zone,Bin,Reorder qty,Stock", (3, 4, 7, 2)),
        (
            "Material,Plant,Storage Bin,Unrestricted,Next count date,Last cycle counted,x",
            (1, 3, 4, 6),
        ),
        ("ProductID,LocationID,Shelf,Bin,Quantity,rowguid,ModifiedDate", (1, 2, 5, 7)),
    ],
)
def test_the_likeliest_column_is_taken_for_each_role(read, header, expected):
    found = read(f"{header}\n" + ",".join(["45000"] * 7)).columns.found
    roles = ("product", "location", "quantity", "counted")
    assert tuple(found[role] + 1 if role in found else None for role in roles) == expected


def test_a_column_in_use_beats_a_likelier_name_that_is_not(read):
    found = read("sku,zone,bin,on hand,qty\nx,,A,,1\ny,,B,,1\nz,Cold,C,,1").columns.found
    assert found == {"product": 0, "location": 2, "quantity": 4}


def test_columns_can_be_named_or_numbered(read):
    body = CLEAN[CLEAN.index("\n") :]
    named = {"product": "what", "location": "Where?", "quantity": 3, "counted": "WHEN"}
    assert read("A title\nWhat,Where,#,When" + body, columns=named).inventory.items == ITEMS
    numbered = {"product": 1, "location": 2, "quantity": 3, "counted": 4}
    assert read(body, columns=numbered).inventory.items == ITEMS
    assert read(CLEAN, columns=numbered).inventory.items == ITEMS
    plain = read(CLEAN, columns={"quantity": "", "counted": ""}).inventory.items
    assert [item.counted for item in plain] == [None] * 4


@pytest.mark.parametrize(
    "text",
    [
        *("2025-03-14", "2025/3/14 17:05", "2025-03-14T23:59:59.5+01:00", "20250314", "45730"),
        *("14.03.2025", "14/03/25", "3/14/2025 5:05:00 PM", "03-14-25", "45730,7", "1741953600"),
        *("14 Mar 2025", "14-MAR-25", "Friday, March 14th, 2025", "14. März 2025", "2025年3月14日"),
        *("Fri, 14 Mar 2025 10:00:00 GMT", "14 de marzo de 2025"),
    ],
)
def test_a_date_is_read_in_its_usual_spellings(read, text):
    assert read(dated(text)).inventory.items[0].counted == date(2025, 3, 14)


@pytest.mark.parametrize(
    ("others", "keys", "expected"),
    [
        (["25/12/2024"], {}, date(2025, 2, 1)),
        (["12/25/2024"], {}, date(2025, 1, 2)),
        ([], {"dates": "day-first"}, date(2025, 2, 1)),
        ([], {"dates": "month-first"}, date(2025, 1, 2)),
        (["2024-12-25"], {"dates": "year-first"}, date(2001, 2, 25)),
    ],
)
def test_the_whole_column_or_a_key_tells_the_day_from_the_month(read, others, keys, expected):
    assert read(dated("01/02/25", *others), **keys).inventory.items[0].counted == expected


def test_an_item_whose_date_is_no_date_is_kept_and_listed(read):
    reading = read(dated("2025-03-14", "", "31/02/2025", "9999-12-31"))
    assert [item.counted for item in reading.inventory.items][1:] == [None] * 3
    assert [row.line for row in reading.undated] == [3, 4, 5]


@pytest.mark.parametrize(
    ("content", "keys", "message"),
    [
        (b"PK\3\4 and so on", {}, "Save As"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", {}, "this is a workbook"),
        ("", {}, "the file is empty"),
        ("bolts A1 3\nnuts A2 4", {}, "found no columns"),
        ("sku,bin,qty\n", {}, "no row is in stock"),
        ("sku,bin,qty\nx,A,0", {}, "Line 2: its quantity is 0"),
        ("7,1,408\n8,6,3", {}, "no product column. Line 1 has: 1 '7', 2 '1', 3 '408'"),
        ("sku,qty\nx,1", {}, "no location column"),
        ("sku,bin,qty,Qty\nx,A,1,0", {}, "columns 3 and 4 could both be the quantity"),
        (CLEAN, {"columns": {"quantity": "Quantty"}}, "Did you mean 'Quantity'?"),
        (CLEAN, {"columns": {"counted": 5}}, "is 5, but the file has 4 columns"),
        ('sku,bin\n"x,A\ny,B\n"z",C', {}, "line 2: a cell opens with a quote"),
        (dated("01/02/2025"), {}, '"day-first" (2025-02-01) or "month-first" (2025-01-02)'),
        (dated("25-08-07"), {}, '"day-first" (2007-08-25) or "year-first" (2025-08-07)'),
        (dated("13/01/2025", "01/13/2025"), {}, "month-first, but '13/01/2025' on line 2 is not"),
        (dated("yes", "no"), {}, "line 2: 'yes' is not a date"),
    ],
)
def test_a_file_that_cannot_be_read_gets_a_message_with_the_cause(read, content, keys, message):
    with pytest.raises(InputError, match=rf"my stock\.csv.*{re.escape(message)}"):
        read(content, **keys)
