"""Runs Candor on a real Ray cluster of two worker nodes: `python -m tests.cluster FOLDER`.

Ray probes outside addresses as it starts, so this runs only in a network namespace that has nothing but loopback.
It leaves in FOLDER what each command printed.
"""

import json
import re
import subprocess
import sys
import time
from pathlib import Path

import psutil

import data
from qa import Index  # Switches Ray's usage statistics off.

QUESTIONS = [json.loads(line) for line in data.QUESTIONS.read_bytes().splitlines()]


def candor(folder, name, *arguments, on_line=lambda number: None):
    command = [sys.executable, "-m", "ui", *arguments, "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process, (folder / name).open("w") as file:
        for number, line in enumerate(process.stdout, 1):
            file.write(line)
            on_line(number)


def main(folder, model):
    import ray
    from ray.cluster_utils import Cluster

    from ingest import add_documents

    assert [name for name, state in psutil.net_if_stats().items() if state.isup] == ["lo"]
    small = {"node_ip_address": "127.0.0.1", "object_store_memory": 100_000_000}
    # A lost node is noticed within two seconds, where Ray would take a minute.
    watchful = {f"health_check_{name}": 500 for name in ("period_ms", "timeout_ms", "initial_delay_ms")}
    head = {"num_cpus": 1, "include_dashboard": False, "_system_config": watchful | {"health_check_timeout_ms": 3000}}
    cluster = Cluster(initialize_head=True, head_node_args=small | head)
    try:
        documents, batch = folder / "documents", folder / "questions.jsonl"
        candor(folder, "local.ingest", "ingest", documents, "--index", folder / "local")
        ask = ["ask", "--batch", batch, "--model", model, "--index", folder / "local"]
        candor(folder, "local.ask", *ask)

        second = cluster.add_node(num_cpus=1, **small)
        (example,) = re.findall(r"candor (ingest .*--ray.*)", (Path(__file__).parents[1] / "docs/team.md").read_text())
        arguments = example.replace("handbook/", str(documents)).replace("head:6379", cluster.address).split()
        candor(folder, "whole.ingest", *arguments, "--index", folder / "whole")

        def kill_halfway(number):
            if number == len(QUESTIONS) // 2:
                cluster.remove_node(second, allow_graceful=False)

        candor(folder, "killed.ask", *ask, "--ray", cluster.address, on_line=kill_halfway)

        nodes = [cluster.add_node(num_cpus=1, **small)]

        def kill_at_a_third(name, done):
            if done > 0.3 and nodes:
                cluster.remove_node(nodes.pop(), allow_graceful=False)

        ray.init(cluster.address)
        add_documents(Index(folder / "killed"), documents, ray=cluster.address, progress=kill_at_a_third)
        # The ingest may end before Ray has noticed the loss.
        deadline = time.monotonic() + 30
        while sum(node["Alive"] for node in ray.nodes()) > 1 and time.monotonic() < deadline:
            time.sleep(0.2)
        (folder / "alive").write_text(json.dumps(sorted(node["Alive"] for node in ray.nodes())))
    finally:
        ray.shutdown()
        cluster.shutdown()


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
