"""Which documents a name stands for, in a filter and in a removal."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from qa import Answerer, Asked, InputError, ask_all, check
from qa.index.selection import select
from tests.scripted import saying

PATHS = ["/a/docs/plan.txt", "/a/docs/old/plan.txt", "/a/docs/myplan.txt", "/a/docs/x[1].pdf", "/a/hr/old/y?.md", "old"]
PLAIN_NAMES = st.text("ab1[]!-.^\\$(", min_size=1, max_size=5).filter(lambda name: name.strip("."))


@pytest.mark.parametrize(
    ("name", "chosen"),
    [
        ("plan.txt", [0, 1]),
        ("old/plan.txt", [1]),
        ("*.pdf", [3]),
        ("x[1].pdf", [3]),
        ("x[1].*", [3]),
        ("y?.md", [4]),
        ("old", [5]),
        ("old/", [1, 4, 5]),
        ("hr/old", [4]),
        ("h?", [4]),
        ("docs/*.txt", [0, 1, 2]),
        ("/a/*/old/*", [1, 4]),
        ("/a/hr/", [4]),
        (PATHS[0], [0]),
        ([], []),
    ],
)
def test_a_name_matches_the_end_of_a_path_at_a_folder_boundary(name, chosen):
    assert select(PATHS, name) == [PATHS[each] for each in chosen]


@pytest.mark.parametrize("name", ["lan.txt", "", "/plan.txt", "pla[n].txt", "[p]*", [""], [1], {"old"}, 0, False])
def test_a_name_that_matches_nothing_is_an_error(name):
    with pytest.raises(InputError):
        select(PATHS, name)


@given(names=st.sets(PLAIN_NAMES, min_size=2))
def test_a_name_without_a_wildcard_stands_for_no_other(names):
    name, *others = sorted(names)
    paths = [f"/docs/{each}" for each in others]
    assert select([*paths, f"/docs/{name}"], name, one_place=True) == [f"/docs/{name}"]
    with pytest.raises(InputError, match="No document"):
        select(paths, name)


def test_a_repeated_removal_takes_no_other_document(index_of, embedder):
    index = index_of(**{"/docs/budget[1].txt": "One.", "/docs/budget1.txt": "Two."})
    assert index.remove("budget[1].txt") == ["/docs/budget[1].txt"]
    for name in ("budget[1].txt", "/docs/budget[1].txt"):
        with pytest.raises(InputError, match="No document"):
            index.remove(name)
    assert (index.remove([]), index.remove("budget?.*")) == ([], ["/docs/budget1.txt"])


@pytest.mark.parametrize("name", ["drafts", "drafts/", "drafts/*", "a.txt", ["keep.txt", "drafts/a.txt"]])
def test_a_removal_that_fits_two_places_is_refused_with_both(index_of, embedder, tmp_path, monkeypatch, name):
    paths = [str(tmp_path / each) for each in ("drafts/a.txt", "hr/drafts/a.txt", "keep.txt")]
    index = index_of(**dict.fromkeys(paths, "Otters swim."))
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=f"{tmp_path}/drafts.*, {tmp_path}/hr/drafts"):
        index.remove(name)
    assert (index.store.paths(), index.remove("./drafts")) == (paths, paths[:1])


@pytest.mark.parametrize("only", [[], ()])
def test_an_empty_filter_matches_nothing(handbook, only):
    answerer, question = Answerer(handbook, saying("In 1987."), caution=0), "When was it founded, by staff-handbook.md?"
    assert not answerer.ask(question).abstained
    answers = [
        answerer.ask(question, only=only),
        *answerer.stream(question, only=only),
        *ask_all(answerer, [Asked(question, only)]),
        answerer.as_runnable(only=only).invoke(question),
    ]
    assert [(each.abstained, each.passages, each.prompt) for each in answers] == 4 * [(True, (), "")]
    assert answerer.retriever.search(question, only=only) == answerer.as_retriever(only=only).invoke(question) == []
    checked = check("It was founded in 1987.", index=handbook, only=only)
    assert (checked.passages, bool(checked.spans)) == ((), True)


@pytest.mark.parametrize(
    ("name", "removed"),
    [
        ("a*.txt", [0]),
        ("h*", [1]),
        ("*ann*", [0]),
        ("hr*/", [2]),
        ("*/hr", [2]),
        ("/home/anna/h*", [1, 2]),
        ("w*", [4]),
    ],
)
def test_a_removals_glob_does_not_take_the_folders_that_the_files_lie_in(name, removed):
    paths = [*(f"/home/anna/{each}" for each in ("annex.txt", "hours.txt", "hr/pay.txt", "plan.txt")), "wiki/page"]
    assert select(paths, name, one_place=True) == [paths[each] for each in removed]


def test_a_filters_glob_for_files_does_not_begin_in_a_folders_name():
    assert select(["/home/anna/annex.txt", "/home/anna/pay.txt"], "a*.txt") == ["/home/anna/annex.txt"]
