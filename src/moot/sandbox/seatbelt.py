"""The command line that confines a command on macOS."""

from pathlib import Path

from moot.sandbox.copies import Copy
from moot.sandbox.view import View

PROGRAM = "/usr/bin/sandbox-exec"
REMEDY = "Run moot outside any other sandbox, as Seatbelt cannot be nested"

# macOS has no loopback but the host's, so no network is allowed. kern.procargs2, which gives
# another process's variables, is left out of the sysctls.
_BASE = """\
(version 1)
(deny default)
(deny process-info*)
(allow process-exec process-fork)
(allow process-info* signal (target same-sandbox))
(allow sysctl-read
  (sysctl-name-prefix "hw.") (sysctl-name-prefix "machdep.cpu.") (sysctl-name-prefix "kern.os")
  (sysctl-name "kern.argmax" "kern.hostname" "kern.maxfilesperproc" "kern.ngroups"
    "kern.secure_kernel" "kern.usrstack64" "kern.version" "sysctl.proc_translated" "vm.loadavg"
    "kern.maxproc" "kern.boottime" "kern.bootargs" "kern.sysv.semmns" "vm.swapusage")
  (sysctl-name-prefix "kern.proc.pid.") (sysctl-name-prefix "kern.proc.pgrp.")
  (sysctl-name-prefix "net.routetable."))
(allow sysctl-write (sysctl-name "kern.grade_cputype"))
(allow iokit-open (iokit-registry-entry-class "RootDomainUserClient"))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo")
  (global-name "com.apple.system.opendirectoryd.membership") (global-name "com.apple.bsd.dirhelper")
  (global-name "com.apple.PowerManagement.control") (global-name "com.apple.system.logger"))
(allow ipc-posix-sem ipc-posix-shm pseudo-tty)
(allow file-read* file-write* file-ioctl (literal "/dev/ptmx"))
(allow file-read* file-write* file-ioctl
  (require-all (regex #"^/dev/ttys[0-9]+") (extension "com.apple.sandbox.pty")))
(allow file-read* (literal "/private/etc/passwd") (literal "/private/etc/group")
  (literal "/private/etc/hosts"))
(allow file-read-metadata (literal "/etc") (literal "/tmp") (literal "/var") (literal "/dev")
  (literal "/System/Volumes") (literal "/System/Volumes/Data")
  (literal "/System/Volumes/Data/Users") (literal "/System/Volumes/Data/private"))
(allow system-socket (socket-domain AF_UNIX))
(allow file-read* (literal "/") (literal "/dev/random") (literal "/dev/urandom"))
(allow file-read* file-write-data file-ioctl
  (literal "/dev/null") (literal "/dev/zero") (literal "/dev/dtracehelper") (subpath "/dev/fd")
  (literal "/dev/stdin") (literal "/dev/stdout") (literal "/dev/stderr"))
"""


def arguments(view: View, copy: Copy, temp: Path) -> list[str]:
    """Paths go in as parameters, so that none can be read as part of the profile."""
    parameters: dict[Path, str] = {}

    def rule(action: str, match: str, *paths: Path) -> str:
        names = [parameters.setdefault(path, f"P{len(parameters)}") for path in paths]
        filters = " ".join(f'({match} (param "{name}"))' for name in names)
        return f"({action} {filters})\n"

    own = (copy.tree, copy.home, copy.side, temp)
    reads = dict.fromkeys(view.readable.values(), "allow file-read* file-map-executable")
    reads |= dict.fromkeys(view.hidden, "deny file-read* file-map-executable")
    # The last rule that matches decides, so a folder comes before what is within it.
    profile = _BASE + "".join(rule(reads[path], "subpath", path) for path in sorted(reads))
    reached = (*view.readable, *view.readable.values(), *own)
    on_the_way = {*view.readable, *(folder for path in reached for folder in path.parents)}
    profile += rule("allow file-read-metadata", "literal", *sorted(on_the_way))
    profile += rule("allow file-read* file-write* file-map-executable", "subpath", *own)
    profile += rule("allow network-bind network-inbound network-outbound", "subpath", *own)
    profile += rule("deny file-write-unlink", "literal", *own)
    definitions = [f"-D{name}={path}" for path, name in parameters.items()]
    return [PROGRAM, "-p", profile, *definitions, "--"]
