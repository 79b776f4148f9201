"""A check gives in a true copy what it gives by hand, whatever the sandbox can do."""

import shutil

import pytest

from moot.repo.types import File

FEE = {
    "fee.py": "N = 1\n",
    "docs/a.md": "a\n",
    ".gitignore": "build\n.venv\nnode_modules\n*.o\n_*\n",
}
PRINT = "python3 -c 'import fee; print(fee.N)'"
MANY = {f"build/{number}.txt": "built" for number in range(201)}


def test_it_has_true_bytes_ignored_files_and_links(project):
    project.commit(FEE | {".env.test": "PASSWORD=correct-horse-9\n"})
    project.write({"_version.py": "V\n", **MANY})
    for name, target in {"far": "/etc/os-release", "none": "gone", "twice": "far"}.items():
        (project.root / name).symlink_to(target)
    said = project.run("cat .env.test _version.py build/7.txt; echo; readlink far none twice")
    assert said == "PASSWORD=correct-horse-9\nV\nbuilt\n/etc/os-release\ngone\nfar\n"


def test_it_lacks_excluded_files_and_untracked_secrets_unless_they_are_carried(project):
    project.commit(FEE | {"private/plan.txt": "x"})
    packages = {".venv/pyvenv.cfg": "", ".venv/lib/certifi/cacert.pem": ""}
    project.write({".env": "", "_local.env": "", "build/deploy.key": "", **packages, **MANY})
    paths = ".env .venv/lib/certifi/cacert.pem _local.env build/deploy.key private/plan.txt"
    there = f"for f in {paths}; do test -e $f && echo $f; done; git status --porcelain"
    project.open(exclude=["private/"])
    assert project.run(there) == ".venv/lib/certifi/cacert.pem\n"
    assert project.copies.lacks(project.base) == tuple(p for p in paths.split() if "cert" not in p)
    project.open(exclude=["private/"], carry=["*.key", "plan.txt", "*.env"])
    assert project.run(there).split() == paths.split()


def test_a_used_copy_is_as_new_and_no_checkout_or_cache_changes(project):
    project.commit(FEE)
    project.write(MANY | {"fee.o": "o"})
    before = project.state()
    look = "find . ~/.cargo/registry/ -type f -not -path './.git/*' | sort | xargs cksum; git log"
    first = project.run(look)
    harm = (
        "touch -r fee.py t; echo 'N = 2' > fee.py; touch -r t fee.py; "
        "git add t; git commit -qm new; "
        'python3 -c \'import os; os.rename("docs", "moved")\' && rm -r build && mkdir build && '
        f"echo x > {project.root}/fee.o && touch ~/.cargo/registry/src/new && chmod 0 moved"
    )
    assert project.run(f"{harm} && echo done") == "done\n"
    assert project.run(look) == first and project.state() == before


def test_a_warm_build_is_reused_and_never_stands_in_for_the_tree(project):
    rules = "all: $(patsubst %.c,%.o,$(wildcard */*.c))\n\t@cat */*.o\n%.o: %.c\n\tcp $< $@\n"
    sources = {"a/a.c": "a\n", "b/b.c": "b\n", "c/c.c": "c\n"}
    project.commit(FEE | sources | {"Makefile": rules})
    project.by_hand("make && python3 -m compileall --invalidation-mode unchecked-hash fee.py")
    tree = project.tree(File("a/a.c", b"A\n"), File("c/c.c", None), File("fee.py", b"N = 2\n"))
    assert project.run(f"make; {PRINT}", tree) == "cp a/a.c a/a.o\nA\nb\n2\n"
    assert project.run(f"make; {PRINT}") == "a\nb\nc\n1\n"


def test_what_was_built_from_a_deleted_file_is_gone_from_a_builds_folder(project):
    project.commit(FEE | {"src/old.ts": "", "src/a/index.ts": "", "src/b/index.ts": ""})
    project.write(MANY | {"build/old.js": "", "build/a/index.js": ""})
    tree = project.tree(File("src/old.ts", None), File("src/b/index.ts", None))
    assert project.run("find build -name '*.js'", tree) == "build/a/index.js\n"


@pytest.mark.parametrize("files", [1, 201])
def test_a_submodule_is_there_with_its_git_even_if_a_worktree_lacks_it(project, files):
    project.write({f"../lib/{number}.py": "M = 2\n" for number in range(files)})
    project.by_hand("git init -q && git add -A && git commit -qm lib", project.top / "lib")
    project.by_hand(f"git -c protocol.file.allow=always submodule -q add {project.top}/lib lib")
    project.commit(FEE)
    project.by_hand("git worktree add -q ../other")
    project.open(project.top / "other")
    asked = (
        "git submodule -q update --init; git -C lib log --format=%s; git status -s; cat lib/0.py"
    )
    assert project.run(asked) == project.run(asked, project.last) == "lib\nM = 2\n"


def test_git_has_the_bases_history_and_nothing_of_a_candidates(project):
    project.commit(FEE)
    project.by_hand("git tag v1; git worktree add -q inner/zebra -b zebra")
    inner = project.root / "inner/zebra"
    project.by_hand("echo 'N = 2' > fee.py; git commit -qam 'by zebra'; echo x > new.py", inner)
    project.open(inner)
    asked = "git log --all --topo-order --format=%s; git diff --name-only main"
    asked += "; git describe --tags | cut -c-4"
    said = project.run(f"{asked}; git diff-index HEAD; git fsck --no-dangling; pwd", project.last)
    assert said == "work\nfiles\nfee.py\nnew.py\nv1-1\n.\n"
    assert project.run("find . -name fee.py") == "./fee.py\n"


@pytest.mark.parametrize("place", ["../other", "inner/other"])
def test_a_worktree_has_its_own_dependencies_or_else_the_bases(project, place):
    project.commit(FEE | {"src/shop.py": "N = 1\n"})
    project.by_hand(f"python3 -m venv --without-pip .venv; git worktree add -q {place}")
    next(project.root.glob(".venv/lib/*/*")).joinpath("a.pth").write_text(f"{project.root}/src\n")
    project.write({"node_modules/old/i.js": "", "_version.py": "V\n"})
    project.write({f"{place}/node_modules/new/i.js": "", f"{place}/src/shop.py": "N = 2\n"})
    project.open(project.root / place)
    shop = "python -c 'import shop; print(shop.N, shop.__file__)'"
    said = project.run(f"ls node_modules; cat _version.py; {shop}", project.last)
    assert said == "new\nV\n2 ./src/shop.py\n" and project.copies.borrows(project.last)
    shutil.rmtree(project.root / ".venv")
    project.open(project.root / place)
    assert not project.copies.borrows(project.last)
    project.open(project.root / place)
    shutil.rmtree(project.root / place)
    assert project.run("ls node_modules; cat src/shop.py", project.last) == "old\nN = 2\n"


def test_the_active_environment_of_another_checkout_runs_the_copys_code(project, monkeypatch):
    project.commit(FEE | {"src/shop.py": "N = 1\n"})
    project.by_hand("python3 -m venv --without-pip .venv; git worktree add -q ../desk")
    next(project.root.glob(".venv/lib/*/*")).joinpath("a.pth").write_text(f"{project.root}/src\n")
    monkeypatch.setenv("VIRTUAL_ENV", str(project.root / ".venv"))
    project.root = project.top / "desk"
    project.write({"src/shop.py": "N = 2\n"})
    assert project.run("python -c 'import shop; print(shop.N)'") == "2\n"


@pytest.mark.parametrize(
    "start",
    [
        "HOME_FOLDER/envs/shop/bin/python",
        "~/envs/shop/bin/python",
        '"$HOME/envs/shop/bin/python"',
        "PATH=HOME_FOLDER/envs/shop/bin:$PATH python",
        ". ~/envs/shop/bin/activate && python",
    ],
)
def test_an_environment_that_the_check_names_is_there_and_runs_the_copys_code(project, start):
    project.commit(FEE | {"src/shop.py": "N = 1\n"})
    project.by_hand("python3 -m venv --without-pip ~/envs/shop; git worktree add -q ../desk")
    packages = next(project.top.glob("home/envs/shop/lib/*/*"))
    (packages / "a.pth").write_text(f"{project.root}/src\n")
    project.write({"../desk/src/shop.py": "N = 2\n"})
    check = start.replace("HOME_FOLDER", str(project.top / "home"))
    check += " -c 'import shop; print(shop.N)'"
    project.open(project.top / "desk", checks=[check])
    assert project.run(check, project.last) == "2\n"


def test_a_file_that_the_check_names_is_not_shown_unless_it_is_a_program(project):
    project.commit(FEE)
    project.write({"../home/envs/notes.txt": "private", "../home/envs/bin/tool": ""})
    check = "test -e ~/envs/bin/tool && cat ~/envs/notes.txt"
    project.open(checks=[check])
    assert ("private" in project.run(check)) == (project.mode == "none")


def test_an_edit_of_the_checkout_during_a_run_is_in_no_copy(project):
    project.commit(FEE)
    project.write(MANY)
    project.open().lacks(project.base)
    project.write({"fee.py": "N = 22\n", "late.py": ""})
    assert project.run(f"ls *.py; {PRINT}") == "fee.py\n1\n"


def test_a_project_in_a_subfolder_has_its_repository_and_says_what_was_written(project):
    project.commit(FEE | {"docs/old.xml": ""})
    project.open(prefix="docs/")
    with project.copies.of(project.base) as copy:
        more = {"SIDE": str(copy.side_inside)}
        done = copy.run("cat ../fee.py | tee r.xml $SIDE/s; pwd", variables=lambda v: v | more)
        assert done.text == "N = 1\n.\n" and (copy.side / "s").exists()
        assert list(copy.written(".xml")) == [("r.xml", b"N = 1\n")]


def test_it_has_the_users_settings_and_none_of_their_keys(project, monkeypatch):
    kept = {"TZ": "Asia/Tokyo", "CFLAGS": "-O2 -g", "STAGE": "test", "NAMED": "a-b"}
    keys = {"NODE_AUTH_TOKEN": "abc", "ODD": "x7Kq-91", "DATABASE_URL": "pg://me:x7Kq@db/shop"}
    for name, value in (kept | keys).items():
        monkeypatch.setenv(name, value)
    monkeypatch.delenv("CI", raising=False)
    project.commit(FEE)
    project.write({"../home/.cargo/config.toml": '[registry]\ntoken = "x7Kq"\ndefault = "own"\n'})
    said = project.run(": $NAMED $NODE_AUTH_TOKEN; cat ~/.cargo/config.toml; env")
    assert all(f"\n{name}={value}\n" in said for name, value in kept.items())
    assert 'default = "own"' in said
    assert not any(text in said for text in ("x7Kq", "NODE_AUTH", "\nCI=", "MOOT_HOME"))


def test_what_ordinary_tests_need_works(project):
    project.commit(FEE)
    project.by_hand("tar --owner=4321 -cf a.tar docs")
    code = "import multiprocessing, os, socket; multiprocessing.Manager().dict(); os.openpty(); "
    code += "" if project.mode == "none" else "socket.getaddrinfo('localhost', 1, socket.AF_INET6)"
    temporary = "cd $(mktemp -d) && git init -q && git commit -q --allow-empty -m a"
    needs = f'tar -xf a.tar && test -w /var/tmp && python3 -c "{code}" && {temporary} && echo ok'
    assert project.run(needs) == "ok\n"
