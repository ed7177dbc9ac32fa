"""Text, from a table's column to a saved model."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.naive_bayes import MultinomialNB
from support import ROOT

import arfflin
from arfflin import Attribute, Dataset, Filter, Learner
from arfflin.filters import corpus

POSTS = ROOT / "datasets" / "posts.csv"
WORDS = "StringToWordVector -C -L"


def words_of(text, flags=""):
    frame = pd.DataFrame({"text": [text], "class": ["a"]})
    return Filter.from_spec(f"StringToWordVector {flags}").fit(frame).apply(frame).names[1:]


@pytest.mark.parametrize("rows", [10, 100])
@pytest.mark.parametrize(
    "filters",
    [f"-F '{WORDS}'", f"-F ReplaceMissingValues -F 'NominalToString -C 1' -F '{WORDS}'"],
)
def test_a_saved_model_reads_new_texts_as_scikit_learn_does(workdir, rows, filters):
    frame = pd.read_csv(POSTS)
    train, test = frame[:rows], frame[100:]
    train.to_csv("train.csv", index=False)
    learner = Learner.from_spec(f"FilteredClassifier {filters} -W NaiveBayesMultinomial")
    learner.fit(arfflin.load("train.csv")).save("model.json")
    model = arfflin.load_model("model.json")
    vectors, sizes = CountVectorizer(token_pattern=r"\w+"), train.topic.value_counts().sort_index()
    peer = MultinomialNB(class_prior=(sizes.to_numpy() + 1) / (rows + 3))
    peer.fit(vectors.fit_transform(train.post), train.topic)
    ours = model.predict(test).to_numpy()[:, np.argsort(model.schema.target.labels)]
    assert ours == pytest.approx(peer.predict_proba(vectors.transform(test.post)))
    assert train.post[0] not in (workdir / "model.json").read_text()


def test_texts_are_cut_once_and_are_no_identifier(cli):
    corpus._corpus.cache_clear()
    done = cli(f"run FilteredClassifier -F '{WORDS}' -W NaiveBayesMultinomial -t {POSTS} --as-weka")
    assert (done.status, done.err, corpus._corpus.cache_info().misses) == (0, "", 1)
    assert "StringToWordVector" in cli(f"run NaiveBayes -t {POSTS}").err


def test_tokens(write):
    assert words_of("class, b") == ("b", "class_2")
    assert words_of("naïve Ω 😀 ﬁ", "-L") == ("naïve", "ω", "😀", "ﬁ")
    assert words_of("a-b c", "-tokenizer 'WordTokenizer -delimiters -'") == ("a", "b c")
    assert words_of("a1b c", "-tokenizer AlphabeticTokenizer") == ("a", "b", "c")
    write("stop.txt", "# a\nThe\nb.*\n")
    handler = "-stopwords-handler '{} -stopwords stop.txt'"
    assert words_of("the a bee", handler.format("WordsFromFile")) == ("a", "bee")
    assert words_of("the a bee", handler.format("RegExpFromFile")) == ("a", "the")


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("-c post", "is the class"),
        ("-stemmer weka.core.stemmers.LovinsStemmer", "SnowballStemmer"),
        ("-stemmer 'SnowballStemmer -S klingon'", "porter"),
        ("-stopwords-handler weka.core.stopwords.Rainbow", "WordsFromFile"),
        ("-stopwords-handler 'WordsFromFile -stopwords none.txt'", "cannot read"),
        ("-tokenizer 'NGramTokenizer -min 4'", "above its -max"),
    ],
)
def test_refusals(cli, flags, cause):
    assert cause in cli(f"filter StringToWordVector -i {POSTS} {flags}").error


def test_multinomial_passes_the_checks_and_refuses_negative_counts():
    arfflin.check_learner(Learner.from_spec("NaiveBayesMultinomial"))
    with pytest.raises(arfflin.DataError, match="negative"):
        arfflin.learner("NaiveBayesMultinomial").fit(pd.DataFrame({"x": [1, -1], "y": ["a", "b"]}))


def presences():
    """Return sparse 0/1 columns, the class, and the columns on the scale that the docs state."""
    random = np.random.default_rng(0)
    X = 1.0 * (random.random((400, 120)) < np.linspace(0.02, 0.3, 120))
    y = 1.0 * (X @ random.normal(size=120) + random.normal(size=400) > 0)
    attributes = (*(Attribute(f"w{i}") for i in range(120)), Attribute("y", "nominal", ("a", "b")))
    data = Dataset("words", attributes, sparse.csc_array(np.c_[X, y]), np.ones(400), 120)
    return data, y, X / (X.mean(axis=0) + X.var(axis=0, ddof=1) / X.mean(axis=0))


@pytest.mark.slow
def test_the_linear_classifiers_put_their_ridge_on_unstandardised_counts():
    data, y, X = presences()
    model = arfflin.learner("LinearRegressionClassifier").fit(data)
    peer = Ridge(alpha=model.regressions[1].chosen_ridge).fit(X, y)
    assert model.predict(data)[:, 1] == pytest.approx(peer.predict(X).clip(0, 1), abs=1e-6)
    model = arfflin.learner("Logistic").fit(data)
    peer = LogisticRegression(C=0.5 / model.ridge, tol=1e-10, max_iter=2000).fit(X, y)
    assert model.predict(data) == pytest.approx(peer.predict_proba(X), abs=1e-4)
    assert arfflin.learner("Logistic", as_weka=True).fit(data).ridge == 1e-8


def test_an_estimator_is_fitted_to_sparse_rows():
    model = Learner.from_spec("sklearn.svm.SVC --kernel linear").fit(presences()[0])
    assert sparse.issparse(model.estimator.support_vectors_)
    assert len(model.details()["coefficients"]) == 120


def test_lda_refuses_many_rows_of_many_words():
    frame = pd.DataFrame({"text": [f"word{i} too" for i in range(2100)], "y": ["a", "b"] * 1050})
    with pytest.raises(arfflin.DataError, match="LinearRegressionClassifier"):
        Learner.from_spec("FilteredClassifier -F StringToWordVector -W LDA").fit(frame)


def test_stems(write):
    stemmer = "-L -stemmer weka.core.stemmers.SnowballStemmer"
    assert words_of("Caresses ponies hopping hop's", stemmer) == ("caress", "hop", "poni")
    assert words_of("katzen katze", "-stemmer 'SnowballStemmer -S german'") == ("katz",)
    write("stop.txt", "this\n")
    stemmer += " -stopwords-handler 'WordsFromFile -stopwords stop.txt'"
    assert words_of("this cat", stemmer) == ("cat",)
    assert words_of("this cat", f"{stemmer} --as-weka") == ("cat", "thi")


def test_new_texts_are_stemmed_too():
    frame = pd.DataFrame({"text": ["cats hopping", "a cat hops"], "class": ["a", "b"]})
    fitted = Filter.from_spec("StringToWordVector -stemmer SnowballStemmer").fit(frame[:1])
    assert fitted.apply(frame[1:]).X.tolist() == [[1, 1]]
