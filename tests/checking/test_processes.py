"""Faults cost what they must and no more, and the API leaves its process as it found it."""

import gc
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import loky
import mpmath
import psutil
import pytest
from flint import ctx

import knnproof
from knnproof.checking import documents
from knnproof.checking.trial import LINES_FOR_WORKERS
from knnproof.checking.workers import IDLE_SECONDS
from knnproof.cli import main
from knnproof.errors import SearchFault
from knnproof.search import attempts

MAIN = "from knnproof.cli import main; sys.exit(main())"
several_cores = pytest.mark.skipif(loky.cpu_count() < 2, reason="one core gets no workers")


def many_claims(path, claim, count=LINES_FOR_WORKERS):
    rows = "\n".join(f"claim c{n}: {claim.format(n + 1)}" for n in range(count))
    path.write_text(f"```chain\nreal x\n{rows}\n```\n", encoding="utf-8")
    return path


def python(program, *args, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, "timeout": 120} | options
    return subprocess.run([sys.executable, "-c", program, *args], **options)


def test_a_tactic_that_raises_costs_its_line(checked, monkeypatch):
    solve = attempts.solve
    monkeypatch.setattr(attempts, "solve", lambda goal: 1 / 0 if "y" in str(goal.formula) else solve(goal))
    with pytest.warns(SearchFault, match="ZeroDivisionError"):
        result = checked("real x, y\nclaim a: y^2 >= 0\nclaim b: x^2 >= 0")
        verdict = knnproof.prove("y^2 >= 0")
    assert ([step.status for step in result.steps], result.exit_code) == (["undecided", "proved"], 3)
    assert verdict.reason == "the search failed with an internal error: ZeroDivisionError: division by zero"
    assert result.steps[0].reason == verdict.reason
    with pytest.raises(SearchFault):  # That is how it fails any other test.
        knnproof.prove("y^2 >= 0")


def test_another_internal_error_exits_with_4_and_one_line(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(documents, "_result", lambda *_: {}["lost"])
    assert main(["check", str(many_claims(tmp_path / "proof.md", "x^2 + {} > 0", 1))]) == 4
    assert capsys.readouterr().err == "knnproof: internal error: KeyError: 'lost'\n"


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        ("solver._program = lambda: 'no such program'", "z3 cannot be run: No such file or directory"),
        ("solver._program = lambda: sys.executable", "z3 cannot be run"),
        ("sys.modules['markdown_it'] = None", "the installation is broken"),
    ],
)
def test_a_broken_installation_exits_with_4_and_one_line(damage, cause):
    program = f"import sys; from knnproof.kernel import solver; {damage}; {MAIN}"
    done = python(program, "prove", "x^2 + y^2 >= x*y")
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (4, "", 1)
    assert cause in done.stderr


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="it needs a device that is always full")
@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_a_full_disk_exits_with_2_and_one_line(unbuffered):
    program = f"import sys; {MAIN}"
    with open("/dev/full", "w") as full:
        done = python(
            program, "prove", "x > 1", stdout=full, env=os.environ | {"PYTHONUNBUFFERED": unbuffered}
        )
    assert (done.returncode, done.stderr) == (
        2,
        "knnproof: cannot write the output: No space left on device\n",
    )


def workers_of(process):
    return [
        child
        for child in psutil.Process(process.pid).children()
        if "LokyProcess" in " ".join(child.cmdline())
    ]


@several_cores
@pytest.mark.parametrize(("victim", "code"), [("worker", 4), ("parent", 130)])
def test_a_killed_worker_or_ctrl_c_ends_the_run(victim, code):
    command = [sys.executable, "-m", "knnproof", "audit"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as run:
        while not any(worker.children() for worker in workers_of(run)):  # Until one has started its z3.
            time.sleep(0.05)
        workers = workers_of(run)
        workers[0].kill() if victim == "worker" else run.send_signal(signal.SIGINT)
        output, errors = run.communicate(timeout=60)
    assert (run.returncode, output) == (code, "")
    assert errors == (
        "knnproof: a worker process was killed, perhaps for want of memory\n" if code == 4 else ""
    )
    assert not [worker for worker in workers if worker.is_running()]


@several_cores
def test_workers_end_with_a_parent_that_is_killed():
    with subprocess.Popen([sys.executable, "-m", "knnproof", "audit"], stderr=subprocess.DEVNULL) as run:
        while not any(worker.children() for worker in workers_of(run)):
            time.sleep(0.05)
        workers = workers_of(run)
        run.kill()
    _, alive = psutil.wait_procs(workers, timeout=IDLE_SECONDS / 2)
    assert [worker for worker in alive if worker.status() != psutil.STATUS_ZOMBIE] == []


@several_cores
def test_a_script_with_no_main_guard_gets_workers_without_fork(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import multiprocessing, os, sys, knnproof\n"
        "multiprocessing.set_start_method('spawn')\n"
        "del os.fork\n"
        "print(knnproof.check(sys.argv[1]).exit_code, 'knnproof.search.attempts' in sys.modules)\n"
    )
    proof = many_claims(tmp_path / "proof.md", "x^2 + {} > 0")
    done = subprocess.run([sys.executable, script, proof], capture_output=True, text=True, timeout=120)
    assert (done.stdout, done.stderr) == ("0 False\n", "")


@several_cores
def test_the_workers_run_nothing_from_the_current_folder(tmp_path):
    for module in ("signal", "loky", "pickle", "random", "sympy"):
        (tmp_path / f"{module}.py").write_text("open('ran', 'w')")
    # As the installed command does, this starts without the current folder on its path.
    program = f"import sys; sys.path.remove(''); {MAIN}"
    done = python(program, "check", many_claims(tmp_path / "proof.md", "x^2 + {} > 0"), cwd=tmp_path)
    assert (done.returncode, done.stderr, (tmp_path / "ran").exists()) == (0, "", False)


def settings():
    return (
        ctx.prec,
        mpmath.mp.prec,
        sys.getrecursionlimit(),
        gc.get_threshold(),
        gc.isenabled(),
        gc.get_freeze_count(),
    )


def test_threads_get_their_own_verdicts_and_change_nothing(tmp_path):
    true = many_claims(tmp_path / "true.md", "x^2 + {} > x")
    false = many_claims(tmp_path / "false.md", "x^2 > {}")
    jobs = [
        lambda path=path: {step.status for step in knnproof.check(path).results[0].steps}
        for path in (true, false)
    ]
    jobs += [lambda n=n: {knnproof.prove(f"x^2 + y^2 >= {n}*x*y", timeout=60).status} for n in range(6)]
    with ctx.workprec(77):
        before = settings()
        with ThreadPoolExecutor(len(jobs)) as pool:
            found = list(pool.map(lambda job: job(), jobs))
        assert settings() == before
    assert found == [{"proved"}, {"refuted"}] + [{"proved"}] * 3 + [{"refuted"}] * 3
    children = [" ".join(child.cmdline()) for child in psutil.Process().children(recursive=True)]
    assert len([child for child in children if child.endswith(("-memory:1000", "-memory 1000"))]) <= 1
