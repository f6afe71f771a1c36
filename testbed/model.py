"""A real language model, small enough for a laptop, served by Ollama."""

import os
from pathlib import Path
import shutil
import subprocess
from typing import override

from huggingface_hub import hf_hub_download

from .process import LOOPBACK, ROOT, ServerProcess, TestbedError

REPOSITORY = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
CACHE = ROOT / ".tools" / "model"

_FILES = (
    "config.json",
    "special_tokens_map.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "model.safetensors",
)

# The weights carry no template that Ollama reads, so ChatML is spelt out.
_MODELFILE = '''\
FROM .
TEMPLATE """{{ range .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}<|im_end|>
{{ end }}<|im_start|>assistant
"""
PARAMETER stop <|im_end|>
PARAMETER num_ctx 4096
PARAMETER num_predict 256
'''


class LocalModel(ServerProcess):
    """Serves the model `name` over OpenAI's protocol at `url` + `/v1`."""

    name = "smollm2-1.7b"

    def __init__(self, folder: Path = CACHE) -> None:
        """Keep all data, Ollama's own included, in `folder`."""
        super().__init__(folder / "ollama.log")
        self._folder = folder

    @property
    def installed(self) -> bool:
        """Whether `start` will find the model without downloading it."""
        return any(path.parent.name == self.name for path in self._manifests())

    @override
    def command(self) -> list[str]:
        return ["ollama", "serve"]

    @override
    def environment(self) -> dict[str, str]:
        return {
            "HOME": str(self._folder),
            "OLLAMA_HOST": f"{LOOPBACK}:{self.port}",
            "OLLAMA_KEEP_ALIVE": "1h",
            "OLLAMA_MODELS": str(self._folder / "models"),
            "OLLAMA_NO_CLOUD": "1",
        }

    @override
    def start(self) -> None:
        """Start Ollama, after downloading and importing the model if need be."""
        if not self.installed:
            self._install()
        super().start()

    def _install(self) -> None:
        weights = self._folder / "download"
        try:
            # One file at a time, since Ctrl-C cannot stop a pool of threads.
            for file in _FILES:
                hf_hub_download(REPOSITORY, file, local_dir=weights)
        except Exception as err:
            raise TestbedError(f"Could not download {REPOSITORY}: {err}") from err
        (weights / "Modelfile").write_text(_MODELFILE)
        super().start()
        try:
            subprocess.run(
                ["ollama", "create", self.name, "--quantize", "q8_0"],
                cwd=weights,
                env={**os.environ, **self.environment()},
                check=True,
            )
        except subprocess.CalledProcessError as err:
            raise self.failure("could not import the model") from err
        finally:
            self.stop()
        shutil.rmtree(weights)
        self._prune()

    def _prune(self) -> None:
        # An import leaves 6 GB of unquantised copies, which Ollama is slow to drop.
        in_use = "".join(path.read_text() for path in self._manifests())
        for blob in self._folder.glob("models/blobs/sha256-*"):
            if blob.name.removeprefix("sha256-") not in in_use:
                blob.unlink()

    def _manifests(self) -> list[Path]:
        return list(self._folder.glob("models/manifests/*/*/*/*"))
