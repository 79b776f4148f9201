"""Puts a shell script in front of the programs that the environment alone cannot instrument."""

import os
import shutil
from collections.abc import Mapping
from pathlib import Path

_PROGRAMS = "go cargo ctest java mvn gradle python python3 pytest coverage uv poetry"


def install(variables: Mapping[str, str], side: Path, side_inside: str | Path) -> dict[str, str]:
    """Returns the variables to change. A program that is not installed gets no shim."""
    if os.name != "posix":
        return {}
    path = variables.get("PATH", os.defpath)
    names = [name for name in _PROGRAMS.split() if shutil.which(name, path=path)]
    # A folder each, so that a shim can take itself off the PATH and leave the others.
    scripts = [side / "bin" / name / name for name in names]
    changed = {"PATH": ":".join([*(f"{side_inside}/bin/{name}" for name in names), path])}
    if home := variables.get("JAVA_HOME"):
        # ./gradlew and ./mvnw then look for Java only there, so it gets a likeness made of links.
        (side / "java-home").write_text(f"{home}\n", "utf-8")
        (side / "jdk/bin").mkdir(parents=True)
        for entry in [*Path(home).glob("*"), *Path(home).glob("bin/*")]:
            if entry.name not in ("bin", "java"):
                (side / "jdk" / entry.relative_to(home)).symlink_to(entry)
        scripts.append(side / "jdk/bin/java")
        changed["JAVA_HOME"] = f"{side_inside}/jdk"
    for script in scripts:
        script.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(side / "shim.sh", script)
        script.chmod(0o755)
    return changed
