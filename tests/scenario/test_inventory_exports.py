"""Made-up lists in the layouts of real products, and lists in which several columns could serve."""

import re
import warnings
from pathlib import Path

import pytest

from epcaw_sim.errors import InputError
from epcaw_sim.scenario.load import load_scenario

EXPORTS = Path(__file__).parent / "exports"
NUMBERED = {"product": 1, "location": 2}


@pytest.fixture
def load(tmp_path):
    """The items as `product@location`, and all the warnings, of an export or of this content."""

    def loaded(content, scenario="logistics", **keys):
        path = tmp_path / "stock.csv"
        if isinstance(content, str) and "\n" not in content:
            path = EXPORTS / f"{content}.csv"
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        with warnings.catch_warnings(record=True, action="always") as heard:
            items = load_scenario(scenario, {"inventory": {"file": path, **keys}}).inventory.items
        said = " ".join(str(each.message) for each in heard)
        return "|".join(f"{item.product}@{item.location}" for item in items), said

    return loaded


READ = {
    "name-and-description": "Hinge 40 mm@Shed 1->Rack 1->Tray 4|Hinge 60 mm@Shed 1->Rack 2"
    "|Knob; round@Shed 2->Tray 1|Glue pot@Shed 3->Floor",
    "balance-report": "ROPE-6@Stores - ZZ|CLEAT-1@Finished Goods - ZZ",
    "one-site-many-bins": "MUG-1@NORTH-01-1|JUG-1@NORTH-02-3|BOWL-1@SOUTH-01-2|PLATE-1@WEST-04-1",
    "variants-without-sku": "Stool, Red@Loft|Stool, Blue@Loft|Stool, Green@Cellar"
    "|Bench, Red@Cellar",
    "shopify-all-states": "Tee, Red, S@Quay|Tee, Red, M@Quay|Tee, Red, M@Mill|Tee, Blue, S@Mill",
    "odoo-count-in-progress": "[DSK-1] Desk@WH/Stock/Shelf 1|[LMP-2] Lamp@WH/Stock/Shelf 2"
    "|[BIN-3] Pedal bin@WH/Stock/Shelf 3",
    "odoo-field-names": "DSK-1@WH/Stock/A|LMP-2@WH/Stock/B",
    "erpnext-stock-ledger": "OAR-2@Stores - ZZ|PIN-1@Work In Progress - ZZ",
    "netsuite-saved-search": "VLV-10@Leeds|VLV-15@York",
    "zoho-items": "TR-1@East shed|SV-1@West shed",
    "sortly-entries": "Drill@Van|Tape@Garage",
    "sap-warehouse-stocks": "100-100@01-02-03|100-200@02-01-01",
    "business-central-bins": "LS-75@W-01-0001|LS-81@W-02-0001",
    "homebox-items": "Saw@Garage / Shelf|Tent@Attic",
}


@pytest.mark.parametrize(("name", "expected"), READ.items(), ids=READ)
def test_an_export_is_read_with_no_setting_and_no_doubt(load, name, expected):
    items, said = load(name)
    assert items == expected
    assert re.fullmatch(r"(\S+: left out [12] of \d rows\. See `epcaw check`\.)?", said)


@pytest.mark.parametrize("name", ["sites-as-columns", "square-item-library", "quickbooks-products"])
def test_an_export_with_no_column_of_locations_is_refused_for_that(load, name):
    with pytest.raises(InputError, match=r"no location column.*a column for each site"):
        load(name)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("sku,bin,qty,Qty\nx,A,1,2\ny,B,0,0\nz,C,3,4", "x@A|z@C"),
        ("sku,bin,in stock,qty\nx,A,yes,2\ny,B,no,0\nz,C,yes,1", "x@A|z@C"),
        ("sku,bin,on hand,counted qty\nx,A,1,0\ny,B,2,0", "x@A|y@B"),
        ("sku,bin,on hand,counted qty\nx,A,1,0\ny,B,2,2\nz,C,0,1", "y@B|z@C"),
        ("sku,bin,on hand,counted\nx,A,1,1\ny,B,2,3", "x@A|y@B"),
        ("sku,name,bin,qty\nNULL,x,A,1\nNULL,y,B,1\n7,z,C,1", "x@A|y@B|z@C"),
        ("item id,item code,bin,qty\n1,x,A,1\n1,x,B,1\n2,y,B,1", "1@A|1@B|2@B"),
        ("sku,location id,location name,qty\nx,7,Loft,1\ny,9,Yard,1", "x@7|y@9"),
        ("sku,shelf,rack,qty\nx,1,R1,1\ny,1,R2,1\nz,2,R2,1", "x@R1|y@R2|z@R2"),
        ("sku,location,bin,qty\nx,Main,N,1\ny,Main,S,1\nz,Shop,,0", "x@N|y@S"),
        ("sku,zone,bin,qty\nx,B2,N,1\ny,B2,S,1", "x@B2|y@B2"),  # B2 is a zone of the map
    ],
)
def test_where_several_columns_could_serve_the_values_settle_it(load, content, expected):
    assert load(content)[0] == expected


@pytest.mark.parametrize(
    ("content", "role"),
    [
        ("item id,item code,bin\n1,x,A\n2,x,B", "product"),
        ("sku,site,store\nx,N,A\ny,N,B\nz,S,B", "location"),
        ("sku,bin,qty north,qty south\nx,A,1,0\ny,B,0,1", "quantity"),
    ],
)
def test_columns_that_are_as_likely_and_disagree_are_refused(load, content, role):
    with pytest.raises(InputError, match=f"disagree. Choose one with 'inventory.columns.{role}'"):
        load(content)


@pytest.mark.parametrize(
    ("content", "doubt", "settled"),
    [
        ("woocommerce-products", "took 'Position' for the location", {"location": "Position"}),
        ("snipe-it-assets", "same 'Model' were merged.*'Asset Tag' differs", {"product": "Model"}),
        ("item,barcode,bin\nx,1,A\nx,2,B", "merged.*'barcode' differs", {"product": "item"}),
        ("sku,size,bin\nx,S,A\nx,M,B", "merged.*'size' differs", {"product": 1}),
        ("sku,name,bin\nTBD,x,A\nTBD,y,B", "merged.*'name' differs", {"product": "name"}),
        ("sku,bin,opening qty\nx,A,1\ny,B,1", "took 'opening qty'", {"quantity": 3}),
        ("sku,bin,qoh,qty\nx,A,1,1\ny,B,0,1\nz,C,0,1", "by 'qty' far more", {"quantity": 4}),
    ],
)
def test_a_doubtful_choice_is_warned_of_until_the_user_makes_it(load, content, doubt, settled):
    assert re.search(f"{doubt}.*'inventory.columns.{next(iter(settled))}'", load(content)[1])
    assert "inventory.columns" not in load(content, columns=settled)[1]


def test_a_list_that_fills_one_zone_is_warned_of(load):
    assert "all 2 items are in one zone" in load("sku,site,qty\nx,Main,1\ny,Main,1")[1]


def test_a_header_of_unknown_words_is_not_stocked_as_a_product(load):
    items, _ = load("field-codes", columns={"product": 2, "location": 4})
    assert items == "W-100@0001|W-100@0002|W-200@0001"
    assert load("Stock list\nWAS,WO\nW-1,A1\nW-2,B1", columns=NUMBERED)[0] == "W-1@A1|W-2@B1"
    assert load("Co,Kde,Kdy\nx,Loft,2025-01-02\n", columns=NUMBERED)[0] == "x@Loft"


def test_a_first_row_that_may_be_an_item_is_kept(load):
    assert load("item,Loft,3\n100,A1,4", columns=NUMBERED)[0] == "item@Loft|100@A1"
    assert load("x,Loft\ny,Yard,new\nz,Yard,1\nw,Yard,2", columns=NUMBERED)[0].count("@") == 4
    items, said = load("bolt,Loft\nnut,A1", columns=NUMBERED)
    assert (items, "line 1 is read as an item" in said) == ("bolt@Loft|nut@A1", True)


def test_a_key_names_the_encoding_and_a_guess_is_warned_of(load):
    assert load("cyrillic-cp1251", encoding="Windows-1251") == ("Болт@A1|Гайка@B2", "")
    assert "'inventory.encoding'" in load("cyrillic-cp1251")[1]
    japanese = "sku,bin,qty\nネジ、小,A1,1".encode("shift_jis")
    assert load(japanese, encoding="shift_jis") == ("ネジ、小@A1", "")
    for refused in (japanese, "Товар,Место\nБолт,A1".encode("cp1251")):
        with pytest.raises(InputError, match=r"'inventory\.encoding'"):
            load(refused)
    with pytest.raises(InputError, match="not text in 'utf-8'"):
        load(japanese, encoding="utf-8")


@pytest.mark.parametrize("name", ["cp9999", "base64", "rot13", "unicode_escape", "locale", ""])
def test_a_name_that_is_no_encoding_of_text_is_refused(name):
    with pytest.raises(InputError, match=f"'inventory.encoding' is '{name}'.*encoding of text"):
        load_scenario("tiny", {"inventory.encoding": name})


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("µmГайка", "utf-8"), ("ГайкаÅsa", "utf-8"), ("®", "utf-8"), ("€É", "cp1252")],
)
def test_a_short_list_with_odd_letters_is_not_taken_for_another_encoding(load, name, encoding):
    assert load(f"sku,bin,qty\n{name},A0,1\n".encode(encoding))[0] == f"{name}@A0"
