"""Labels and names are never taken for formulas, separators or commands."""

import csv

import pytest


@pytest.mark.parametrize("label", ["x,=2+2,y", "x;=2+2", 'a,"b', "p,q"])
def test_a_label_is_one_cell_of_a_csv_listing(label, cli, write):
    write(
        "d.arff",
        f"@relation r\n@attribute '{label}' {{'{label}'}}\n@attribute c {{'{label}','b c'}}\n"
        f"@data\n'{label}','{label}'\n'{label}','{label}'\n'{label}','b c'\n",
    )
    out = cli("run ZeroR -t d.arff -T d.arff -classifications 'CSV -p 1'").out
    names, first, _, last = csv.reader(out.strip().splitlines()[2:])
    assert names[5:] == [label]
    assert first == ["1", f"1:{label}", f"1:{label}", "", "0.6", label]
    assert last[1] == "2:'b c'"  # As Weka prints it.


def test_control_characters_in_a_name_are_no_latex_commands(cli, write):
    rows = [f"a\u202eb\x1bc,{run},L\x1b{n},{run + n},9,1" for n in (1, 2) for run in (1, 2, 3)]
    names = "Key_Dataset,Key_Run,Key_Scheme,Percent_correct"
    sizes = "Number_of_training_instances,Number_of_testing_instances"
    write("r.csv", "\n".join([f"{names},{sizes}", *rows, ""]))
    out = cli("analyse r.csv --metric Percent_correct --format latex").out
    assert r"a\textbackslash{}u202eb\textbackslash{}x1bc" in out
    assert r"\x1b" not in out
