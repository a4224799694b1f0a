"""Runs an ONNX network on the calling thread."""

import os
from functools import lru_cache

from gpface.arrays import Array

# Else onnxruntime reports its use to its maker and keeps a device id. It reads this as it loads.
os.environ["ORT_DISABLE_TELEMETRY"] = os.environ.get("ORT_DISABLE_TELEMETRY") or "1"

import onnxruntime

# Reusing memory between runs halves their time, but an unusually large run must not pin its own.
_LARGE_INPUT = 2_000_000
_GIVE_MEMORY_BACK = onnxruntime.RunOptions()
_GIVE_MEMORY_BACK.add_run_config_entry("memory.enable_memory_arena_shrinkage", "cpu:0")


class Network:
    def __init__(self, graph: bytes) -> None:
        self.graph = graph
        options = onnxruntime.SessionOptions()
        # Parallelism comes from requests and workers; a pool here would fight them.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        # A plan is kept for every input shape, and pictures come in endless shapes.
        options.enable_mem_pattern = False
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        self._input_name = self._session.get_inputs()[0].name

    def __call__(self, batch: Array, outputs: list[str] | None = None) -> list[Array]:
        options = _GIVE_MEMORY_BACK if batch.size > _LARGE_INPUT else None
        return list(self._session.run(outputs, {self._input_name: batch}, options))

    def __reduce__(self) -> tuple[object, tuple[bytes]]:
        """Sessions cannot be pickled, so a worker process builds its own, once."""
        return _shared_network, (self.graph,)


@lru_cache(maxsize=8)
def _shared_network(graph: bytes) -> Network:
    return Network(graph)
