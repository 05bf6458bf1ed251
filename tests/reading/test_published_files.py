"""Public files as their publishers saved them."""

import re

import pytest

from costfs_core import InputError, read_table


@pytest.mark.parametrize(
    ("name", "shape", "column", "counts"),
    [
        ("processed.cleveland.data", (303, 14), "Column 14", [164, 55, 36, 35, 13]),
        ("diagnosis.data", (120, 8), "Column 8", [70, 50]),
        ("wdbc.txt", (569, 31), "diagnosis", [357, 212]),
        ("babies.txt", (1236, 7), "smoke", [742, 484]),
        ("osteoporosis.csv", (1000, 39), "CLASIFIC", [469, 467, 64]),
        ("CTG.xls", (2126, 40), "NSP", [1655, 295, 176]),
        ("messy_uc.xlsx", (30, 39), "treatment", [10, 10, 10]),  # 37, of which two hold pairs such as 120/80
        ("gardasil.sav", (1413, 10), "Completed", [944, 469]),
        ("breast-feeding-preterm.csv", (84, 28), "bf0", [52, 20, 12]),
    ],
)
def test_shape_and_classes(shared_data, name, shape, column, counts):
    table = read_table(shared_data / "as_saved" / name)
    assert (table.shape, table[column].value_counts().tolist()) == (shape, counts)


def test_blanks_and_numbers(shared_data):
    folder = shared_data / "as_saved"
    assert read_table(folder / "processed.cleveland.data").isna().sum(axis=None) == 6
    assert read_table(folder / "babies.txt").isna().sum(axis=None) == 83
    assert read_table(folder / "diagnosis.data")["Column 1"].agg(["min", "max"]).tolist() == [35.5, 41.5]
    assert read_table(folder / "wdbc.txt").select_dtypes("number").shape[1] == 30


def test_genes_in_rows(shared_data):
    path = shared_data / "as_saved" / "all_aml_train.gct"
    assert read_table(path).shape == (5857, 40)
    assert read_table(path, transpose=True).select_dtypes("number").shape == (38, 5857)


def test_a_malformed_arff_file_reads_once_mended(shared_data):
    data = (shared_data / "as_saved" / "chronic_kidney_disease.arff").read_bytes()
    with pytest.raises(InputError, match="Line 192 "):
        read_table(data)
    table = read_table(re.sub(rb",(?=,|\r?\n)", b"", data))
    assert (table.shape, table["class"].value_counts().to_dict()) == ((400, 25), {"ckd": 250, "notckd": 150})
