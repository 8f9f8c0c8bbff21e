"""A real OpenSearch on loopback, with an empty data folder. Run this file to keep one up until Ctrl-C."""

import os
import re
import shutil
import signal
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

PREFIX = "PLAINLAB_OPENSEARCH"  # names a conda environment that holds opensearch=3.5.0
START_SECONDS = 300
# A short life on small data: little memory, and no time spent on optimising.
JAVA = ["-Xms256m", "-Xmx256m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"]
SETTINGS = {
    "discovery.type": "single-node",
    "network.host": "127.0.0.1",
    "http.port": 0,
    "transport.port": 0,
    "node.portsfile": "true",
    "cluster.routing.allocation.disk.threshold_enabled": "false",
}


@contextmanager
def running(prefix):
    """The address of a new server, which is stopped and erased afterwards."""
    home = prefix / "libexec/opensearch"
    for name in ("plugins", "logs", "data"):  # the package lacks these, and the server needs them
        (home / name).mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="opensearch-") as name:
        folder = Path(name)
        _configure(home, folder)
        variables = {
            "PATH": os.environ["PATH"],
            "OPENSEARCH_JAVA_HOME": prefix / "lib/jvm",
            "OPENSEARCH_PATH_CONF": folder / "config",
            "OPENSEARCH_TMPDIR": folder,
        }
        with (folder / "output").open("wb") as output:
            process = subprocess.Popen(
                [home / "bin/opensearch"], cwd=folder, env=variables, stdin=subprocess.DEVNULL,
                stdout=output, stderr=output, **_unprivileged(folder),
            )  # fmt: skip
        try:
            yield _address(process, folder)
        finally:
            process.kill()
            process.wait()


def _configure(home, folder):
    config = shutil.copytree(home / "config", folder / "config")
    options = config / "jvm.options"
    kept = [line for line in options.read_text().splitlines() if not re.search("-Xm|-Xlog|G1", line)]
    options.write_text("\n".join(kept + JAVA))
    settings = SETTINGS | {"path.data": folder / "data", "path.logs": folder / "logs"}
    (config / "opensearch.yml").write_text("".join(f"{name}: {value}\n" for name, value in settings.items()))


def _unprivileged(folder):
    """OpenSearch refuses to run as root, so root hands it and its folder to `nobody`."""
    if os.geteuid() != 0:
        return {}
    for path in [folder, *folder.rglob("*")]:
        shutil.chown(path, "nobody")
    return {"user": "nobody", "group": 65534, "extra_groups": []}


def _address(process, folder):
    ports, deadline = folder / "logs/http.ports", time.monotonic() + START_SECONDS
    while not ports.exists():
        if process.poll() is not None or time.monotonic() > deadline:
            raise RuntimeError(f"OpenSearch did not start:\n{(folder / 'output').read_text()[-3000:]}")
        time.sleep(0.1)
    return f"http://{ports.read_text().split()[0]}"


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), running(Path(os.environ[PREFIX]).resolve()) as url:
        print(url, flush=True)
        signal.pause()
