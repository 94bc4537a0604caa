import gzip
import json
import os
import signal
import subprocess
import sys

import numpy as np
import pytest

import seqmine as sm
from seqmine.cli.main import main
from seqmine.signatures import options_of
from seqmine.verbs.catalog import FAMILIES

COMMAND = [sys.executable, "-m", "seqmine"]
posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and terminals")


@pytest.fixture
def run(capfd, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "p.csv").write_text("date,a,b,007\n2024-01-01,1,2,9\n2024-01-02,2,4,7\n2024-01-03,4,8,8\n")

    def call(*arguments, status=0):
        assert main(arguments) == status, capfd.readouterr().err
        return capfd.readouterr()

    return call


def test_a_pipe_gets_csv_and_the_rest_goes_to_standard_error(run):
    out, err = run("search", "p.csv", "--like", "a", "--normalize", "zscore", "--k", "1")
    assert out == "query,id,row,distance\na,b,1,0.0\n"
    assert "p.csv: 3 sequences of 3 numbers" in err
    assert '1 match for "a"' in err


def test_formats_and_files(run, tmp_path):
    assert (
        json.loads(run("search", "p.csv", "--like", "007", "--like", "a", "--format", "json").out)[0]["query"] == "007"
    )
    assert run("pairs", "p.csv", "--format", "table").out.startswith("id_a  id_b")
    assert run("distances", "p.csv", "--out", "m.npy", "--plot", "m.html").out == ""
    np.testing.assert_array_equal(np.load("m.npy"), sm.distances("p.csv").matrix)
    assert "Plotly.newPlot" in (tmp_path / "m.html").read_text()
    assert run("search", "p.csv", "--like", "a", "--explain", "--table", "coefficients").out.startswith(
        "id,row,c0,c1,c2\n"
    )


def test_typed_sequences_measure_fields_and_reading_options(run, tmp_path):
    assert run("distance", "--text", "0 0", "-3,4").out == "5.0\n"
    assert (
        run("distance", "--text", "3 5", "1 2", "--measure", "affine", "--scale", "0", "1", "--shift", "-inf", "2").out
        == "1.0\n"
    )
    assert "b,0,1,3,0.0,2024-01-02,2024-01-03" in run("find", "p.csv", "--text", "4 8", "--columns", "b").out
    (tmp_path / "q.csv").write_text("b,a\n4,2\n8,4\n")
    assert ",1,3,0.0," in run("find", "p.csv", "q.csv", "--layout", "channels", "--columns", "a,b").out


def test_align_and_search_on_a_fasta_file(run, tmp_path):
    (tmp_path / "two.fa").write_text(">x\nHEAGAWGHE\n>y\npawhe\n")
    scoring = ["--measure", "scoring", "--mode", "local", "--matrix", "BLOSUM50", "--gap-open", "8"]
    assert run("align", "two.fa", *scoring, "--format", "table").out == "x 4 AWGHE 9\n    || ||\ny 1 AW-HE 5\n"
    assert run("align", "two.fa", *scoring).out.splitlines()[:4] == ["i,j,a,b", "4,1,A,A", "5,2,W,W", "6,,G,"]
    assert (
        run("search", "two.fa", "--text", "pawhe", *scoring, "--min-score", "30").out
        == "query,id,row,score\n0,y,1,46.0\n"
    )
    assert run("distance", "--text", "0 2 0 0", "0 0 2 0", "--measure", "dtw", "--band", "25%").out == "0.0\n"


def test_convert(run, tmp_path):
    out, err = run("convert", "p.csv", "levels.fa.gz", "--symbolize", "width", "--levels", "2", "--each")
    assert (out, gzip.decompress((tmp_path / "levels.fa.gz").read_bytes()).upper()) == (
        "",
        b">A\nAAB\n>B\nAAB\n>007\nBAB\n",
    )
    assert "Wrote levels.fa.gz: 3 sequences of 3 symbols" in err
    assert run("convert", "p.csv", "--ids", "b", "--start", "2024-01-03").out.splitlines()[1] == "2024-01-03,8.0"
    assert "also the input" in run("convert", "p.csv", "--out", "p.csv", status=2).err


def test_a_field_implies_its_measure(run):
    assert run("distance", "--text", "1 20 3", "1 3", "--kind", "symbols", "--indel", "0.5").out == "0.5\n"


def test_standard_input():
    piped = subprocess.run(
        [*COMMAND, "info", "-"], input="case,activity\n1,a\n1,b\n2,a\n", capture_output=True, text=True, check=True
    )
    assert piped.stdout.splitlines()[1:] == ["1,2,ab", "2,1,a"]


def test_a_saved_index_stands_in_for_the_data(run):
    run("index", "p.csv", "--normalize", "zscore", "--size", "1", "--out", "p.index")
    expected = run("search", "p.csv", "--like", "a", "--normalize", "zscore").out
    assert (
        run("search", "p.index", "--like", "a").out
        == run("search", "p.index", "--like", "a", "--no-verify").out
        == expected
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("search p.csv", "or --like with one of the ids"),
        ("search p.csv --like a --k 0", "--k takes a whole number"),
        ("search p.csv --like a --k x", "--k"),
        ("search p.csv --lik a", "--lik"),
        ("serch p.csv", "search"),
        ("search p.csv 1,2,3", "add --text"),
        ("search p.csv --like a --measure dtw --scale 0 1", "--scale goes with --measure affine"),
        ("search p.csv --like a --out p.csv", "also the input"),
        ("search p.csv --like a --out r.doc", "End it in .csv"),
        ("search p.csv --like a --plot r.png", "End it in .html"),
        ("search p.csv --like a --out nowhere/r.csv", "folder does not exist"),
        ("search p.csv --like a --table other", 'Choose from "matches"'),
        ("search absent.csv --like a", "absent.csv cannot be read"),
        ("search p.csv --like \x1b[2J", "\\x1b[2J"),
        ("index p.csv", "--out"),
        ("index sample:walks --out p.csv", "was not saved by seqmine"),
        ("search p.csv " + "1," * 500, "add --text"),
    ],
)
def test_mistakes_exit_with_2_and_one_line(run, arguments, message):
    out, err = run(*arguments.split(), status=2)
    assert out == ""
    assert err.splitlines()[-1].startswith("Error: ")
    assert message in err.splitlines()[-1]


@pytest.mark.parametrize("verb", [verb for family in FAMILIES.values() for verb in family])
def test_help_has_every_option_and_an_example(run, verb):
    name = verb.__name__.lower()
    text = run(name, "--help").out
    assert all(f"--{option.replace('_', '-')}" in text for option in options_of(verb))
    assert f"  seqmine {name} " in text
    assert name in run("--help").out


def test_help_loads_nothing_heavy():
    script = (
        "import sys; from seqmine.cli.main import main; main(['--help']); main(['find', '--help']); print(*sys.modules)"
    )
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "seqmine.verbs.searching" in loaded
    assert not {"numba", "polars", "plotly", "scipy"} & set(loaded)


def test_a_second_process_compiles_nothing(tmp_path):
    script = (
        "from seqmine.cli.main import main\n"
        "for line in ['pairs sample:walks', 'index sample:walks --out i', 'search i --like 0', 'find i --text 1']"
        " + ['pairs sample:dna', 'align --text AC C', 'find sample:dna --text AC']:\n"
        "    assert main(line.split()) == 0"
    )
    runs = [subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, check=True) for _ in "12"]
    assert b"Compiling" not in runs[1].stderr


@posix
def test_a_closed_pipe_ends_quietly():
    with subprocess.Popen(
        [*COMMAND, "distances", "sample:walks"], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        process.stdout.read(10)
        process.stdout.close()
        assert b"Error" not in process.stderr.read()
    assert process.returncode == 141


@posix
def test_a_terminal_sees_progress_and_ctrl_c_leaves_no_file(tmp_path):
    import pty

    np.save(tmp_path / "noise.npy", np.random.default_rng(0).standard_normal((300_000, 32), np.float32))
    screen, terminal = pty.openpty()
    command = [*COMMAND, "pairs", "noise.npy", "--measure", "manhattan", "--out", "pairs.csv"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=terminal, env=os.environ | {"TERM": "xterm"}) as process:
        os.close(terminal)
        shown = b""
        while b"%" not in shown:
            shown += os.read(screen, 1000)
        process.send_signal(signal.SIGINT)
        while b"Stopped." not in shown:
            shown += os.read(screen, 1000)
    os.close(screen)
    assert process.returncode == 130
    assert b"Searching" in shown
    assert list(tmp_path.iterdir()) == [tmp_path / "noise.npy"]


def test_a_model_from_flags_to_a_file_and_back(run, tmp_path):
    (tmp_path / "t.csv").write_text(",sun,rain\nsun,0.9,0.1\nrain,0.3,0.7\n")
    run("generate", "markov", "20", "--transitions", "t.csv", "--length", "500", "--out", "days.csv")
    assert "order 1 over 2 symbols" in run("fit", "days.csv", "--out", "m.json").err
    rows = run("predict", "days.csv", "--model", "m.json", "--after", "rain", "--k", "1").out.splitlines()
    assert rows[1].startswith("0,1,rain,0.")
    assert float(rows[1].split(",")[-1]) == pytest.approx(0.7, abs=0.03)
    assert "is also the input" in run("score", "days.csv", "m.json", "--out", "m.json", status=2).err


def test_fields_imply_their_model_and_combinators_wrap_it(run):
    assert "AR(1)" in run("fit", "sample:stocks", "--order", "1").err
    assert "Markov chain of order 1" in run("fit", "sample:dna", "--order", "1").err
    wrapped = run("decode", "sample:dna", "--order", "0", "--period", "3", "--components", "2").err
    assert "mixture of 2 components (cycle of 3 phases (Markov chain of order 0" in wrapped
    assert "--states goes with --model hmm" in run("fit", "sample:dna", "markov", "--states", "2", status=2).err
    assert "--order takes a whole number" in run("fit", "sample:dna", "--order", "1,1,1", status=2).err


def test_predict_from_a_saved_table_of_rules(run):
    run("rules", "sample:tickets", "--max-gap", "3d", "--out", "rules.csv")
    assert ",Patched," in run("predict", "sample:tickets", "rules.csv", "--after", "Opened -> Escalated").out


def test_baskets_are_generated_from_their_flags(run):
    run("generate", "baskets", "100", "--noise", "0.1", "--length", "12", "--out", "b.parquet")
    wanted, found = sm.Baskets(noise=0.1, length=12).generate(100), sm.read("b.parquet")
    assert list(found) == list(wanted)
    assert found.attributes["planted"].equals(wanted.attributes["planted"])
    assert "--noise goes with --model baskets" in run("generate", "markov", "--noise", "0.1", status=2).err
    assert "--components does not go with baskets" in run("generate", "baskets", "--components", "2", status=2).err


def test_a_flag_that_could_not_change_a_saved_model_is_refused(run):
    run("fit", "sample:tickets", "--states", "2", "--out", "hmm.model")
    run("fit", "sample:tickets", "hmm.model", "--smoothing", "2")
    assert "--smoothing is settled" in run("score", "sample:tickets", "hmm.model", "--smoothing", "2", status=2).err
    run("fit", "sample:tickets", "--out", "chain.model")
    plain, smooth = (run("score", "sample:tickets", "chain.model", *flags).out for flags in ([], ["--smoothing", "9"]))
    assert plain != smooth
