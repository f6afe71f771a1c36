"""A real language model, small enough for a laptop, served by Ollama."""

from collections.abc import Iterator
import os
from pathlib import Path
import re
import shutil
import subprocess
import sys
from typing import override

from huggingface_hub import hf_hub_download

from .process import LOOPBACK, ROOT, ServerProcess, TestbedError

REPOSITORY = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
CACHE = ROOT / ".tools" / "model"

_DRAFT = "draft"
_FILES = (
    "config.json",
    "special_tokens_map.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "model.safetensors",
)

# The weights carry no template that Ollama reads, so ChatML is spelt out. Its default
# penalty on repeats would punish the quotes of JSON, and restating a fact.
_MODELFILE = '''\
FROM ./model.gguf
TEMPLATE """{{ range .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}<|im_end|>
{{ end }}<|im_start|>assistant
"""
PARAMETER stop <|im_end|>
PARAMETER num_ctx 4096
PARAMETER num_predict 256
PARAMETER repeat_penalty 1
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
        return any(self._manifests(self.name))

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
        super().start()
        try:
            self._import(weights)
        except subprocess.CalledProcessError as err:
            raise self.failure("could not import the model") from err
        finally:
            self.stop()
        shutil.rmtree(weights)
        self._prune()

    def _import(self, weights: Path) -> None:
        def run(*command: str | Path) -> None:
            environment = {**os.environ, **self.environment()}
            subprocess.run(command, cwd=weights, env=environment, check=True)

        (weights / "Modelfile").write_text("FROM .")
        run("ollama", "create", _DRAFT, "--quantize", "q8_0")
        draft = max(self._blobs(_DRAFT), key=lambda blob: blob.stat().st_size)
        # Ollama's converter does not know how this model splits text, and its guess
        # cuts JSON into tokens that the model has never seen.
        mend = ("gguf.scripts.gguf_new_metadata", "--force", "--pre-tokenizer=smollm")
        run(sys.executable, "-m", *mend, draft, "model.gguf")
        run("ollama", "rm", _DRAFT)
        (weights / "Modelfile").write_text(_MODELFILE)
        run("ollama", "create", self.name)

    def _prune(self) -> None:
        # An import leaves 6 GB of unquantised copies, which Ollama is slow to drop.
        for blob in {*self._folder.glob("models/blobs/*")} - {*self._blobs(self.name)}:
            blob.unlink()

    def _blobs(self, name: str) -> list[Path]:
        digests = re.findall(r"sha256:(\w+)", next(self._manifests(name)).read_text())
        return [self._folder / f"models/blobs/sha256-{one}" for one in digests]

    def _manifests(self, name: str) -> Iterator[Path]:
        return self._folder.glob(f"models/manifests/*/*/{name}/latest")
