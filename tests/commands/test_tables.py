import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gpface_training.data.photos import read_photos, two_classes
from gpface_training.errors import DataError

WANTED = [("in/a.jpg", "female"), ("in/李 é.jpg", "male")]


def read(folder, text):
    (table := folder / "table.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    photos = read_photos(table)
    two_classes(photos)
    return [(photo.path.relative_to(folder).as_posix(), photo.label) for photo in photos]


@given(
    separator=st.sampled_from([",", ";", "\t", ", "]),
    newline=st.sampled_from(["\n", "\r\n", "\r"]),
    above=st.sampled_from(["", "\ufeff", "\ufeffMy photos, March; all\n\n", "sep=;\n"]),
    header=st.sampled_from([("file", "gender"), ("File", "LABEL"), (" Filename", "Sex ")]),
    labels=st.sampled_from([("female", "male"), ("F", "m"), ("Woman", "MAN ")]),
    slash=st.sampled_from(["/", "\\"]),
    quote=st.sampled_from(["", '"']),
    extra=st.sampled_from([(), ("",), ("", "")]),
)
def test_a_table_as_people_save_it(
    tmp_path_factory, separator, newline, above, header, labels, slash, quote, extra
):
    rows = [header, ("in/a.jpg", labels[0]), (), ("", ""), ("in/李 é.jpg", labels[1]), ()]
    lines = (separator.join(f"{quote}{cell}{quote}" for cell in row + extra) for row in rows)
    text = (above + "\n".join(lines)).replace("\n", newline).replace("/", slash)
    assert read(tmp_path_factory.mktemp("table"), text) == WANTED


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("file,gender\na,f\nb,m\nc,f\nd,m\ne,other", "line 6: the label 'other'"),
        ("file,gender\na,0\nb,1", "line 2: the labels 0 and 1 do not say"),
        ("file,gender\na,f\nb,", "line 3: the gender cell is empty"),
        ("file,gender\na,b.jpg,f", "line 2: there are more cells"),
        ('file,gender,note\na,f,\nb,m,"open\nc.jpg,m,\nd.jpg,f,', "line 3: a quote"),
        ("file,gender,Gender\na,f,m", "two columns"),
        ("file,gender\na,f\nb,F", "two labels are needed"),
        ("a,f\nb,m", "no header"),
        ("file,gender\n", "no labelled pictures"),
        ("file,gender\né,f".encode("cp1252"), "CSV UTF-8"),
        ("file,gender\na,f".encode("utf-16"), "CSV UTF-8"),
    ],
)
def test_what_is_ambiguous_is_named(tmp_path, text, message):
    with pytest.raises(DataError, match=message):
        read(tmp_path, text)


def test_other_class_names_keep_their_commonest_spelling(tmp_path):
    assert [label for _, label in read(tmp_path, "file,label\na,M\nb,L\nc,L\nd,l")] == list("MLLL")


def test_an_accent_is_found_in_either_spelling(tmp_path):
    (tmp_path / (on_disk := unicodedata.normalize("NFD", "é.jpg"))).touch()
    name = read(tmp_path, "file,gender\né.jpg,f\nb,m")[0][0]
    assert (tmp_path / name).samefile(tmp_path / on_disk)


def test_a_folder_ignores_stray_files(tmp_path):
    for name in (
        "Women/a.JPG",
        "Women/.DS_Store",
        "men/deep/b",
        "men/Thumbs.db",
        "men/._b",
        "notes.txt",
        "men/report.html",
    ):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    assert [(p.path.name, p.label) for p in read_photos(tmp_path)] == [
        ("a.JPG", "female"),
        ("b", "male"),
    ]


def test_a_named_column_holds_the_labels_and_gender_becomes_a_group(tmp_path):
    (tmp_path / "labels.csv").write_text("Study 4\nFile;Gender;Has Hat\na;f;yes\nb;m;No\nc;m;Yes")
    photos = read_photos(tmp_path, "has  hat")
    assert [photo.label for photo in photos] == ["yes", "No", "yes"]
    assert photos[0].columns == {"Gender": "f"}


@pytest.mark.parametrize(
    ("label", "message"),
    [
        (None, "no column named 'label' or 'gender' or 'sex'. Give --label one of: Hat, site."),
        ("cap", "no column named 'cap'. Give --label one of: Hat, site."),
        ("File", "holds the files"),
    ],
)
def test_a_missing_label_column_lists_the_others(tmp_path, label, message):
    (tmp_path / "labels.csv").write_text("file,Hat,site,\na,yes,lab,")
    with pytest.raises(DataError, match=message):
        read_photos(tmp_path, label)


def test_a_folder_has_no_columns(tmp_path):
    with pytest.raises(DataError, match="names a column of a CSV file"):
        read_photos(tmp_path, "hat")
